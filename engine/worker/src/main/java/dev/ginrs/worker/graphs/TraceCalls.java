package dev.ginrs.worker.graphs;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestRun;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Runs one class of tests, and notes the calls among the project's classes that are new in this JVM. A method counts
 * as called from the last site that its thread passed, if that site names it. Only the tests' own thread is followed.
 */
public final class TraceCalls implements Operation {
    private static final int NO_SITE = -1;
    /** This is a power of two. */
    private static final int RECENT_PAIRS = 1 << 16;
    private static final Map<String, byte[]> TRACED = new ConcurrentHashMap<>();
    /** A site has two entries: its method, and then the method that it names. */
    private static final List<MethodRef> METHODS = Collections.synchronizedList(new ArrayList<>());
    private static final Set<Long> PAIRS = new HashSet<>();
    private static final long[] RECENT = new long[RECENT_PAIRS];
    private static Calls found;
    private static Thread followed;
    private static int site = NO_SITE;

    private Selection selection;

    private static final class Calls {
        final List<MethodRef> entered = new ArrayList<>();
        /** Each is a caller and its callee. */
        final List<List<MethodRef>> edges = new ArrayList<>();
    }

    @Override
    public Calls run(Channel channel) {
        Session session = Session.current();
        found = new Calls();
        followed = Thread.currentThread();
        new TestRun(Collections.singletonList(selection), new TestRun.Rules()).execute(session.loader(name ->
                session.classBytes(name) == null ? null : TRACED.computeIfAbsent(name, TraceCalls::trace)));
        followed = null;
        return found;
    }

    public static void pass(int number) {
        if (Thread.currentThread() == followed) {
            site = number;
        }
    }

    public static void enter(int method) {
        if (Thread.currentThread() == followed) {
            long pair = (long) (site + 2) << Integer.SIZE | method;
            int slot = site * 31 + method & RECENT_PAIRS - 1;
            if (RECENT[slot] != pair && PAIRS.add(pair)) {
                note(METHODS.get(method));
            }
            RECENT[slot] = pair;
            site = NO_SITE;
        }
    }

    private static void note(MethodRef callee) {
        if (site != NO_SITE && METHODS.get(site + 1).is(callee.name, callee.descriptor)) {
            found.edges.add(Arrays.asList(METHODS.get(site), callee));
        } else {
            found.entered.add(callee);
        }
    }

    private static byte[] trace(String type) {
        return Code.changeMethods(Session.current().classBytes(type), method -> {
            if (method.instructions.size() > 0) {
                trace(new MethodRef(type, method.name, method.desc), method);
            }
        });
    }

    private static void trace(MethodRef own, MethodNode method) {
        synchronized (METHODS) {
            for (AbstractInsnNode insn : method.instructions.toArray()) {
                if (insn instanceof MethodInsnNode) {
                    MethodInsnNode call = (MethodInsnNode) insn;
                    method.instructions.insertBefore(
                            call, Code.call(TraceCalls.class, "pass", Code.after(), METHODS.size()));
                    Collections.addAll(METHODS, own, new MethodRef(call.owner, call.name, call.desc));
                }
            }
            method.instructions.insert(Code.call(TraceCalls.class, "enter", Code.after(), METHODS.size()));
            METHODS.add(own);
        }
    }
}
