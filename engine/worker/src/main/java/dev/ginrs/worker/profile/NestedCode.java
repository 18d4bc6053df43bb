package dev.ginrs.worker.profile;

import dev.ginrs.worker.MethodRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Assigns each lambda, and each method of a local or anonymous class, to the first method that uses it. */
final class NestedCode {
    static final class Held {
        MethodRef reference;
        /** Such as {@code lambda}, {@code compare}, or {@code PLUS.apply} in the initialiser of a static field. */
        String label;
    }

    private final Map<String, ClassNode> classes;
    private final LocalNames names;
    private final Set<MethodNode> given = new HashSet<>();

    /** Takes a top-level class and all within it, by internal name. */
    NestedCode(Map<String, ClassNode> classes, LocalNames names) {
        this.classes = classes;
        this.names = names;
    }

    /** Tells whether a class is local or anonymous, or a member of such a class. */
    static boolean isLocal(String name, Map<String, ClassNode> classes) {
        ClassNode type = classes.get(name);
        return type != null && (type.outerClass != null
                || type.innerClasses.stream().anyMatch(inner -> inner.name.equals(name) && inner.outerName != null
                        && inner.outerName.length() < name.length() && isLocal(inner.outerName, classes)));
    }

    List<Held> of(ClassNode type, MethodNode method) {
        List<Held> held = new ArrayList<>();
        int labelled = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof MethodInsnNode) {
                use(((MethodInsnNode) instruction).owner, null, held);
            } else if (instruction instanceof InvokeDynamicInsnNode) {
                for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
                    if (argument instanceof Handle) {
                        use(((Handle) argument).getOwner(), ((Handle) argument).getName(), held);
                    }
                }
            } else if (instruction.getOpcode() == Opcodes.PUTSTATIC && method.name.equals("<clinit>")
                    && ((FieldInsnNode) instruction).owner.equals(type.name)) {
                for (; labelled < held.size(); labelled++) {
                    held.get(labelled).label = ((FieldInsnNode) instruction).name + "." + held.get(labelled).label;
                }
            }
        }
        return held;
    }

    private void use(String owner, String lambda, List<Held> held) {
        ClassNode type = classes.get(owner);
        boolean isLocal = isLocal(owner, classes);
        if (type == null || !isLocal && lambda == null) {
            return;
        }
        for (MethodNode method : type.methods) {
            boolean isLambda = Counters.isLambda(method);
            if ((isLocal || isLambda && method.name.equals(lambda)) && given.add(method)) {
                Held part = new Held();
                part.reference = names.reference(owner, method);
                part.label = isLambda ? "lambda" : method.name;
                held.add(part);
                held.addAll(of(type, method));
            }
        }
    }
}
