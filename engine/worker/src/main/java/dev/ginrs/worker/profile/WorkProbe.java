package dev.ginrs.worker.profile;

import dev.ginrs.worker.profile.taps.Taps;
import dev.ginrs.worker.watch.Code;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Makes a method of the JDK or a library add up its work in a new variable, and report it when it returns. What runs as
 * machine code, such as copying, searching a string or hashing, is charged by its length.
 */
final class WorkProbe extends MethodEditor {
    /** A method with less work and no loop is paid for by its caller, so that it stays cheap to call. */
    private static final int LEAST_COUNTED = 20;
    private static final int EXTRA_STACK = 4;

    private final boolean isSearch;
    private final boolean isDigest;
    private final boolean isException;
    private boolean isInLibrary;
    private final Set<LabelNode> targets = new HashSet<>();

    WorkProbe(String owner, MethodNode method) {
        super(method);
        isSearch = owner.equals("java/lang/String") && method.name.equals("indexOf")
                && (method.desc.equals("(II)I") || method.desc.equals("(Ljava/lang/String;I)I")
                        || method.desc.equals("(Ljava/lang/String;)I"));
        isDigest = owner.equals("sun/security/provider/DigestBase") && method.name.equals("engineUpdate")
                && method.desc.equals("([BII)V");
        isException = owner.equals("java/lang/Throwable") && method.name.equals("<init>");
    }

    /** Has the method also tell its work, with that of all it calls, apart from the project's. */
    WorkProbe inLibrary(boolean isLibrary) {
        isInLibrary = isLibrary;
        return this;
    }

    /** Adds the counting code, or returns false if the method is not worth counting and need not be. */
    boolean add(boolean always) {
        if (!survey() && !always && !isSearch && !isDigest && !isException) {
            return false;
        }
        Object[] variables = isInLibrary ? new Object[] {INTEGER, LONG} : new Object[] {INTEGER};
        int pending = isException ? Work.exception : 0;
        for (AbstractInsnNode instruction : code.toArray()) {
            int opcode = instruction.getOpcode();
            pending += Work.of(instruction);
            // From IFEQ to RETURN lie all jumps, switches and returns.
            if (Work.within(opcode, IFEQ, RETURN) || opcode == ATHROW || instruction instanceof JumpInsnNode
                    || targets.contains(instruction)) {
                if (pending > 0) {
                    code.insertBefore(instruction, new IincInsnNode(firstSlot, Math.min(pending, Short.MAX_VALUE)));
                }
                pending = 0;
            }
            if (instruction instanceof FrameNode) {
                ((FrameNode) instruction).local = withVariables(((FrameNode) instruction).local, variables);
            } else if (Work.isCopy(instruction)) {
                code.insertBefore(instruction, new InsnNode(DUP));
                code.insertBefore(instruction, chargeElements());
            } else if (isReturn(instruction)) {
                code.insertBefore(instruction, report());
            }
        }
        code.insert(isDigest
                ? list(new VarInsnNode(ILOAD, 3), new InsnNode(ICONST_3), new InsnNode(ISHL), store())
                : list(new InsnNode(ICONST_0), store()));
        if (isInLibrary) {
            code.insert(list(tap("workOutsideLibraries", "()J"), new VarInsnNode(LSTORE, firstSlot + 1)));
        }
        method.maxLocals += isInLibrary ? 3 : 1;
        method.maxStack += EXTRA_STACK;
        return true;
    }

    /** Finds the targets of jumps, and tells whether the method loops, copies or is long. */
    private boolean survey() {
        Set<AbstractInsnNode> passed = new HashSet<>();
        boolean grows = false;
        int work = 0;
        for (AbstractInsnNode instruction : code) {
            work += Work.of(instruction);
            grows |= Work.isCopy(instruction);
            if (instruction instanceof LabelNode) {
                passed.add(instruction);
            } else if (instruction instanceof JumpInsnNode) {
                targets.add(((JumpInsnNode) instruction).label);
                grows |= passed.contains(((JumpInsnNode) instruction).label);
            }
            targets.addAll(Code.cases(instruction));
        }
        return grows || work >= LEAST_COUNTED;
    }

    private InsnList report() {
        InsnList report = new InsnList();
        if (isSearch) {
            // A search passes the characters from where it began up to its result, or to the end if that is -1.
            report.add(list(new InsnNode(DUP), new LdcInsnNode(Integer.MAX_VALUE), new InsnNode(IAND),
                    new VarInsnNode(ALOAD, 0), new MethodInsnNode(INVOKEVIRTUAL, "java/lang/String", "length", "()I"),
                    math("min")));
            if (method.desc.endsWith("I)I")) {
                report.add(list(new VarInsnNode(ILOAD, 2), new InsnNode(ICONST_0), math("max"), new InsnNode(ISUB),
                        new InsnNode(ICONST_0), math("max")));
            }
            report.add(chargeElements());
        }
        report.add(list(new VarInsnNode(ILOAD, firstSlot),
                new MethodInsnNode(INVOKESTATIC, "java/lang/Integer", "toUnsignedLong", "(I)J"),
                tap("work", "(J)V")));
        if (isInLibrary) {
            report.add(list(new VarInsnNode(LLOAD, firstSlot + 1), tap("leaveLibrary", "(J)V")));
        }
        return report;
    }

    private static MethodInsnNode tap(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, Type.getInternalName(Taps.class), name, descriptor);
    }

    /** Takes a number of elements from the stack. Machine code handles about eight in one operation. */
    private InsnList chargeElements() {
        return list(new InsnNode(ICONST_3), new InsnNode(ISHR), new VarInsnNode(ILOAD, firstSlot), new InsnNode(IADD),
                store());
    }

    private VarInsnNode store() {
        return new VarInsnNode(ISTORE, firstSlot);
    }

    private static MethodInsnNode math(String name) {
        return new MethodInsnNode(INVOKESTATIC, "java/lang/Math", name, "(II)I");
    }
}
