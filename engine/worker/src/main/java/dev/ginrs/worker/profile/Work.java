package dev.ginrs.worker.profile;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * The unit of work: one operation on data. What the JIT removes is free, such as moving values, calling the project's
 * own methods and testing their answers, so that extracting or inlining a method leaves the count as it was. Stored
 * profiles hold these counts: a change here needs a new format for them.
 */
final class Work implements Opcodes {
    /** A call into the JDK costs this much, which stands for a body that is too short to be counted itself. */
    private static final int JDK_CALL = 2;
    private static final int ALLOCATION = 2;

    /** The work of making an exception. The engine sets it, since a baseline may have used another value. */
    static int exception;

    private Work() {
    }

    static int of(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode) {
            return ((MethodInsnNode) instruction).owner.startsWith("java/") ? JDK_CALL : 0;
        }
        int opcode = instruction.getOpcode();
        switch (opcode) {
            case NEW:
            case NEWARRAY:
            case ANEWARRAY:
            case MULTIANEWARRAY:
            case INVOKEDYNAMIC:
                return ALLOCATION;
            case TABLESWITCH:
            case LOOKUPSWITCH:
            case INSTANCEOF:
            case MONITORENTER:
            case IFNULL:
            case IFNONNULL:
                return 1;
            default:
                boolean operates = within(opcode, IALOAD, SALOAD)
                        || within(opcode, IASTORE, SASTORE)
                        || within(opcode, IADD, IINC)
                        || within(opcode, IFLT, IF_ACMPNE)
                        || within(opcode, GETSTATIC, PUTFIELD);
                return operates ? 1 : 0;
        }
    }

    /** A copy also costs an operation for every eight elements, whose number is on top of the stack. */
    static boolean isCopy(AbstractInsnNode instruction) {
        return instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).name.equals("arraycopy")
                && ((MethodInsnNode) instruction).owner.equals("java/lang/System");
    }

    static boolean within(int opcode, int first, int last) {
        return opcode >= first && opcode <= last;
    }
}
