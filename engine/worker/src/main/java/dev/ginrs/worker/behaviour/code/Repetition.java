package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;

/** Proves a statement redundant because it repeats an idempotent one, and nothing has changed in between. */
final class Repetition {
    private Repetition() {
    }

    static boolean isRedundant(Statement repeat) {
        if (repeat.instructions.stream().filter(insn -> Instructions.calls(insn, Trait.IDEMPOTENT)).count() != 1
                || repeat.has(insn -> !Instructions.calls(insn, Trait.IDEMPOTENT) && !isPlainOperand(insn))) {
            return false;
        }
        List<Statement> all = repeat.body.statements();
        Set<String> used = repeat.reads();
        used.addAll(repeat.writes());
        for (int i = repeat.index - 1; i >= 0; i--) {
            Statement earlier = all.get(i);
            if (earlier.key().equals(repeat.key())) {
                return alwaysPrecedes(earlier, repeat);
            }
            if (!Collections.disjoint(earlier.writes(), used) || earlier.has(Repetition::mayChangeObjects)) {
                return false;
            }
        }
        return false;
    }

    private static boolean alwaysPrecedes(Statement first, Statement repeat) {
        Predicate<Statement> between = part -> first.index < part.index && part.index <= repeat.index;
        return repeat.body.statements().stream().filter(between.negate())
                .noneMatch(outside -> outside.targets().stream().anyMatch(between));
    }

    /** Constants, variables and fields; an element of an array could be moved by the sort itself. */
    private static boolean isPlainOperand(AbstractInsnNode insn) {
        return Instructions.within(insn, Opcodes.ACONST_NULL, Opcodes.ALOAD) || insn.getOpcode() == Opcodes.ASTORE
                || insn.getOpcode() == Opcodes.GETFIELD || insn.getOpcode() == Opcodes.GETSTATIC;
    }

    private static boolean mayChangeObjects(AbstractInsnNode insn) {
        return Instructions.writesHeap(insn) || Instructions.within(insn, Opcodes.MONITORENTER, Opcodes.MONITOREXIT)
                || Instructions.callOf(insn) != null && !Instructions.calls(insn, Trait.READ_ONLY);
    }
}
