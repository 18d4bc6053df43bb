package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.calls.Callee;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Defaults;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Guard;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.objectweb.asm.tree.ClassNode;

/** One version of the project in a loader of its own, ready to run the method on input after input. */
public final class Side {
    /** Classes that no edit concerns get the same probes in every check, so they are probed only once. */
    private static final Map<String, byte[]> PROBED = new ConcurrentHashMap<>();
    private static final int LONGEST_OUTPUT = 1 << 20;

    public final ClassLoader loader;
    public final Rebuilder rebuilder;
    public Callee callee;

    private final Evidence evidence;
    private final Predicate<String> keepsEffect;
    private Program counterpart;
    private boolean byIdentity;
    private Statics statics;
    private final Deque<Checkpoint> checkpoints = new ArrayDeque<>();
    private final Capture out = new Capture();
    private final Capture err = new Capture();
    private Trace trace;

    /** With {@code byIdentity}, equal strings and boxes differ unless they are the same object. */
    public Side(Program program, Program counterpart, Evidence evidence, MethodRef target, boolean byIdentity)
            throws Unrecordable {
        this(program, evidence, effect -> true);
        this.byIdentity = byIdentity;
        this.counterpart = counterpart;
        statics = new Statics(loader);
        callee = new Callee(loader, target);
    }

    /** This side has no method of its own, and its static fields are never put back. */
    public Side(Program program, Evidence evidence, Predicate<String> keepsEffect) {
        this.keepsEffect = keepsEffect;
        this.evidence = evidence;
        Map<String, Optional<byte[]>> defined = new ConcurrentHashMap<>();
        loader = Session.current().loader(name -> defined
                .computeIfAbsent(name, key -> Optional.ofNullable(define(program, key))).orElse(null));
        rebuilder = new Rebuilder(loader);
    }

    public interface Action {
        void run(Observation seen) throws Unrecordable, ReflectiveOperationException;
    }

    /** Saves an object that is about to be changed, since later inputs may share it. */
    public void protect(Object object) throws Unrecordable {
        checkpoints.push(new Checkpoint(object));
    }

    /** {@code limitsArrays} gives up on an input as soon as it asks for a huge array. */
    public Observation run(Arrangement input, long stepLimit, boolean limitsArrays) throws IllegalAccessException {
        try {
            return watch(stepLimit, limitsArrays, seen -> {
                Object[] inputs = input.build(this);
                input.settle();
                call(inputs, seen);
            });
        } finally {
            while (!checkpoints.isEmpty()) {
                checkpoints.pop().restore();
            }
            statics.restore();
        }
    }

    /** Returns what has been printed since the last time that it was asked, as a clause that continues an outcome. */
    public String takeOutput() {
        String text = (out.size() == 0 ? "" : " and prints " + out.text())
                + (err.size() == 0 ? "" : " and prints " + err.text() + " to standard error");
        out.reset();
        err.reset();
        return text;
    }

    /** Runs the project's code under the guard and the probes. */
    public Observation watch(long stepLimit, boolean limitsArrays, Action action) {
        Observation seen = new Observation();
        trace = new Trace(evidence.sites(), statics, limitsArrays);
        trace.keepsEffect = keepsEffect;
        seen.trace = trace;
        seen.effects = trace.effects;
        Defaults defaults = new Defaults();
        System.setOut(out.restart());
        System.setErr(err.restart());
        Guard.arm(stepLimit);
        TraceHooks.follow(trace);
        long start = Meters.cpuNanos();
        try {
            action.run(seen);
        } catch (InvocationTargetException e) {
            fail(seen, "throws " + Literals.simpleName(e.getCause().getClass().getName()) + " in an earlier call",
                    false);
        } catch (Unrecordable e) {
            fail(seen, e.getMessage(), false);
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            fail(seen, "cannot be given the input (" + e + ")", false);
        } finally {
            TraceHooks.follow(null);
            seen.steps = Guard.steps();
            seen.nanos = Meters.cpuNanos() - start;
            noteStops(seen);
            Guard.arm(Long.MAX_VALUE);
            defaults.restore();
        }
        return seen;
    }

    private void call(Object[] inputs, Observation seen) throws Unrecordable {
        Checkpoint passed = new Checkpoint(inputs);
        checkpoints.push(passed);
        trace.beginCall();
        Ending ending = callee.invoke(inputs);
        TraceHooks.follow(null);
        if (ending.thrown instanceof VirtualMachineError || ending.thrown instanceof LinkageError) {
            // A class that does not verify may be the fault of its probes.
            fail(seen, "throws " + ending.thrown.getClass().getSimpleName(), !(ending.thrown instanceof VerifyError));
        } else if (!Guard.tripped()) {
            describe(inputs, passed, ending, seen);
        }
    }

    private void describe(Object[] inputs, Checkpoint passed, Ending ending, Observation seen) throws Unrecordable {
        boolean[] inResult = {false};
        Description description = new Description(object -> passed.holds(object) ? inResult[0] ? "/* passed in */ " : ""
                : statics.holds(object) ? "/* static */ " : null, byIdentity);
        seen.facets.put(Observation.ENDING, null);
        for (int i = 0; i < inputs.length; i++) {
            if (Values.sortOf(inputs[i]) != Values.Sort.VALUE || byIdentity) {
                String name = i == 0 ? "the receiver" : "argument " + i;
                seen.facets.put(name, "leaves " + name + " as " + description.of(name, inputs[i]));
                seen.notePrivacy(name, description);
            }
        }
        inResult[0] = true;
        boolean isVoid = callee.handle().type().returnType() == void.class;
        seen.facets.put(Observation.ENDING, ending.thrown != null ? "throws " + description.of("thrown", ending.thrown)
                : isVoid ? "returns" : "returns " + description.of("the result", ending.value));
        seen.notePrivacy(Observation.ENDING, description);
        for (Map.Entry<String, Object> field : statics.changed().entrySet()) {
            if (isInBothVersions(field.getKey())) {
                String name = field.getKey();
                seen.facets.put(name, "leaves " + name + " as " + description.of(name, field.getValue()));
                seen.privateFacets.add(name);
            }
        }
        seen.facets.put("standard output", "prints " + out.text());
        seen.facets.put("standard error", "prints " + err.text() + " to standard error");
        seen.opaque = description.opaque();
    }

    /** These decide, whoever caught what they threw. */
    private void noteStops(Observation seen) {
        String external = Effects.takeExternal();
        if (Effects.takeExit()) {
            fail(seen, "exits the JVM", true);
        }
        if (Thread.interrupted() || Guard.tripped()) {
            fail(seen, "does not end", true);
        }
        if (external != null || trace.abandoned != null) {
            fail(seen, external != null ? external : trace.abandoned, false);
        }
    }

    private static void fail(Observation seen, String failure, boolean misbehaved) {
        seen.failure = failure;
        seen.misbehaved = misbehaved;
    }

    private boolean isInBothVersions(String field) {
        int dot = field.lastIndexOf('.');
        ClassNode owner = counterpart.find(field.substring(0, dot).replace('.', '/'));
        return owner != null && Program.field(owner, field.substring(dot + 1)) != null;
    }

    private byte[] define(Program program, String binaryName) {
        String name = binaryName.replace('.', '/');
        synchronized (program) {
            if (program.bytes(name) == null) {
                return Session.current().guardedBytes(binaryName);
            }
            return program.overlays(name) || evidence.concerns(name) ? TraceProbes.apply(program, name, evidence)
                    : PROBED.computeIfAbsent(name, key -> TraceProbes.apply(program, key, evidence));
        }
    }

    private final class Capture extends ByteArrayOutputStream {
        private PrintStream stream = new PrintStream(this);
        private boolean closed;

        PrintStream restart() {
            reset();
            stream = closed ? new PrintStream(this) : stream;
            closed = false;
            return stream;
        }

        String text() {
            return Literals.of(toString());
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            // A class is initialised once, for whichever input comes first.
            if (!trace.logging && trace.initialisers == 0) {
                super.write(bytes, offset, length);
            }
            if (size() > LONGEST_OUTPUT) {
                trace.abandon("floods its output");
            }
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
