package dev.ginrs.worker.facts;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Whether it can matter when a class is initialised. */
final class Initialisation {
    private static final Pattern PACKAGES = Pattern.compile("java\\.(lang|math|text|time(\\.\\w+)?"
            + "|util(\\.(concurrent\\.atomic|function|regex|stream))?)\\.[\\w$]+"
            + "|java\\.util\\.concurrent\\.Co(ncurrent|py).*");
    private static final Pattern EXCEPTIONS = Pattern.compile(
            "java\\.(lang\\.(Class|Module|Process|Runtime$|System|Thread$).*|util\\.(.*Bundle|ServiceLoader|Timer))");
    private static final Pattern HARMLESS =
            Pattern.compile("arraycopy|desiredAssertionStatus|get(Simple)?Name|lineSeparator");

    private Initialisation() {
    }

    /** Whether a method is the JDK's, and runs no code and changes no state but what it is handed. */
    static boolean isSelfContained(String owner, String name) {
        return PACKAGES.matcher(owner).matches() && !name.equals("setDefault")
                && (!EXCEPTIONS.matcher(owner).matches() || HARMLESS.matcher(name).matches());
    }

    /** Whether a class's static initialiser uses anything but the class itself and self-contained methods. */
    static boolean reachesOut(ClassNode type) {
        Set<String> seen = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>();
        for (String name = "<clinit>"; name != null; name = pending.poll()) {
            for (MethodNode method : type.methods) {
                if (method.name.equals(name) && reachesOut(type, method, seen, pending)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean reachesOut(ClassNode type, MethodNode method, Set<String> seen, Deque<String> pending) {
        for (AbstractInsnNode instruction : method.instructions) {
            String holder = instruction instanceof FieldInsnNode ? ((FieldInsnNode) instruction).owner : type.name;
            if (!holder.equals(type.name) && !holder.startsWith("java/")) {
                return true;
            }
            for (MethodInsnNode call : Program.callsOf(instruction)) {
                if (!call.owner.equals(type.name)) {
                    if (!call.owner.startsWith("[") && !isSelfContained(Program.dotted(call.owner), call.name)) {
                        return true;
                    }
                } else if (seen.add(call.name)) {
                    pending.add(call.name);
                }
            }
        }
        return false;
    }
}
