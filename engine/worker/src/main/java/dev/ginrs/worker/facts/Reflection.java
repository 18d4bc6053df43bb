package dev.ginrs.worker.facts;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** What the project's code can learn of classes at run time. */
final class Reflection {
    private static final Pattern DECLARED = Pattern.compile("getDeclared(Method|Field)s?");
    private static final Pattern HANDLE = Pattern.compile("find(Virtual|Static|Special|.*(Getter|Setter|VarHandle))");
    private static final Pattern TOOL =
            Pattern.compile(".*/[^/]*(Reflect|Introspect|Whitebox|(Method|Field)(Util|Invok))[^/]*");
    private static final Pattern GIVES_MEMBER = Pattern.compile(".*\\)\\[?Ljava/lang/reflect/(Method|Field);");

    final List<Facts.Lookup> lookups = new ArrayList<>();
    boolean inspectsClasses;

    void read(ClassNode type, MethodNode method, Operands operands) throws AnalyzerException {
        for (AbstractInsnNode instruction : method.instructions) {
            for (MethodInsnNode call : Program.callsOf(instruction)) {
                // The operands of a method reference are not known.
                lookUp(call, call == instruction ? operands : null);
                if (Operands.asksForClass(call) && !method.name.equals("equals")) {
                    inspectsClasses |= call != instruction || mayBeAnyClass(type, call, operands);
                }
            }
        }
    }

    /** For a call that may reach any private member. */
    void assumeAnyLookup() {
        lookups.add(new Facts.Lookup(true, null, null));
        lookups.add(new Facts.Lookup(false, null, null));
    }

    /** Whether a call into a library looks as if it reflects on the caller's behalf. */
    static boolean isTool(MethodInsnNode call) {
        return TOOL.matcher(call.owner).matches() || GIVES_MEMBER.matcher(call.desc).matches();
    }

    private void lookUp(MethodInsnNode call, Operands operands) throws AnalyzerException {
        int count = Type.getArgumentTypes(call.desc).length;
        boolean isHandle = call.owner.equals("java/lang/invoke/MethodHandles$Lookup");
        if (call.owner.equals("java/lang/Class") && DECLARED.matcher(call.name).matches()) {
            add(call.name.contains("Method"), call, operands, count);
        } else if (isHandle && HANDLE.matcher(call.name).matches()) {
            add(call.desc.contains("MethodType;"), call, operands, count - 1);
        } else if (isHandle && call.name.equals("bind")) {
            add(true, call, null, 0);
        }
    }

    /** The class lies at {@code depth} on the stack, and the name, if there is one, right above it. */
    private void add(boolean isMethod, MethodInsnNode call, Operands operands, int depth) throws AnalyzerException {
        Object owner = operands == null ? null : operands.before(call, depth).known;
        Object name = operands == null || depth == 0 ? null : operands.before(call, depth - 1).known;
        lookups.add(new Facts.Lookup(isMethod, owner instanceof Type ? ((Type) owner).getClassName() : null,
                name instanceof String ? (String) name : null));
    }

    /** javac tests for null with a {@code getClass} whose result it drops. */
    private static boolean mayBeAnyClass(ClassNode type, MethodInsnNode call, Operands operands)
            throws AnalyzerException {
        boolean isOwn = (type.access & Opcodes.ACC_INTERFACE) == 0
                && operands.before(call, 0).getType().getInternalName().equals(type.name);
        return !isOwn && call.getNext().getOpcode() != Opcodes.POP;
    }
}
