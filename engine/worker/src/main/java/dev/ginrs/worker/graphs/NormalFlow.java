package dev.ginrs.worker.graphs;

import dev.ginrs.worker.watch.Code;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The instructions of a method that can run when nothing is thrown. */
final class NormalFlow {
    private final Set<AbstractInsnNode> reached = new HashSet<>();

    NormalFlow(MethodNode method) {
        Deque<AbstractInsnNode> pending = new ArrayDeque<>();
        for (AbstractInsnNode insn = method.instructions.getFirst(); insn != null; insn = pending.poll()) {
            if (reached.add(insn)) {
                int opcode = insn.getOpcode();
                pending.addAll(Code.cases(insn));
                if (insn instanceof JumpInsnNode) {
                    pending.add(((JumpInsnNode) insn).label);
                }
                // These opcodes are the switches and the returns.
                boolean ends = opcode >= Opcodes.TABLESWITCH && opcode <= Opcodes.RETURN;
                if (!ends && opcode != Opcodes.GOTO && opcode != Opcodes.ATHROW && insn.getNext() != null) {
                    pending.add(insn.getNext());
                }
            }
        }
    }

    boolean reaches(AbstractInsnNode insn) {
        return reached.contains(insn);
    }
}
