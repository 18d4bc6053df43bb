package dev.ginrs.worker.gate;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The unit of work: one operation on data. What the JIT removes is free, such as moving values, calling the project's
 * own methods and testing their answers, so that extracting or inlining a method leaves the count as it was. Stored
 * profiles hold these counts: a change here needs a new format for them.
 */
public final class Work {
    /** Stands for the body of a JDK method too short to count for itself. */
    private static final int JDK_CALL = 2;
    private static final int ALLOCATION = 2;

    /** What making an exception counts as. The engine chooses it, since a baseline may have been counted otherwise. */
    static int exception;

    private Work() {
    }

    /** The owner is the internal name of the class whose method is called, and null for other instructions. */
    public static int of(int opcode, String owner) {
        if (owner != null) {
            return owner.startsWith("java/") ? JDK_CALL : 0;
        }
        switch (opcode) {
            case Opcodes.NEW:
            case Opcodes.NEWARRAY:
            case Opcodes.ANEWARRAY:
            case Opcodes.MULTIANEWARRAY:
            case Opcodes.INVOKEDYNAMIC:
                return ALLOCATION;
            case Opcodes.TABLESWITCH:
            case Opcodes.LOOKUPSWITCH:
            case Opcodes.INSTANCEOF:
            case Opcodes.MONITORENTER:
            case Opcodes.IFNULL:
            case Opcodes.IFNONNULL:
                return 1;
            default:
                boolean operates = within(opcode, Opcodes.IALOAD, Opcodes.SALOAD)
                        || within(opcode, Opcodes.IASTORE, Opcodes.SASTORE)
                        || within(opcode, Opcodes.IADD, Opcodes.IINC)
                        || within(opcode, Opcodes.IFLT, Opcodes.IF_ACMPNE)
                        || within(opcode, Opcodes.GETSTATIC, Opcodes.PUTFIELD);
                return operates ? 1 : 0;
        }
    }

    /** A copy also costs an operation for every eight elements, whose number is on top of the stack. */
    public static boolean isCopy(AbstractInsnNode instruction) {
        return instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).name.equals("arraycopy")
                && ((MethodInsnNode) instruction).owner.equals("java/lang/System");
    }

    private static boolean within(int opcode, int first, int last) {
        return opcode >= first && opcode <= last;
    }
}
