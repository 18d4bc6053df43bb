package dev.ginrs.worker.behaviour.code;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/** Pairs the statements that two versions of a method have in common, by longest common subsequence. */
final class Alignment {
    private final Map<Statement, Statement> partners = new IdentityHashMap<>();
    /** Both versions begin with so many statements alike. */
    private int commonStart;

    Alignment(Body original, Body variant) {
        List<Statement> left = original.statements();
        List<Statement> right = variant.statements();
        int[][] common = new int[left.size() + 1][right.size() + 1];
        for (int i = left.size() - 1; i >= 0; i--) {
            for (int j = right.size() - 1; j >= 0; j--) {
                common[i][j] = left.get(i).key().equals(right.get(j).key()) ? common[i + 1][j + 1] + 1
                        : Math.max(common[i + 1][j], common[i][j + 1]);
            }
        }
        int i = 0;
        int j = 0;
        while (i < left.size() && j < right.size()) {
            if (left.get(i).key().equals(right.get(j).key())) {
                commonStart += i == commonStart && j == commonStart ? 1 : 0;
                partners.put(left.get(i), right.get(j));
                partners.put(right.get(j++), left.get(i++));
            } else if (common[i + 1][j] >= common[i][j + 1]) {
                i++;
            } else {
                j++;
            }
        }
    }

    /** The statements of either version that the other lacks. */
    List<Statement> changed(Body version) {
        return version.statements().stream().filter(part -> !partners.containsKey(part)).collect(Collectors.toList());
    }

    /** The statements that both have, but that lead to different places. */
    List<Statement> rerouted(Body version) {
        return version.statements().stream().filter(partners::containsKey)
                .filter(part -> !part.targets().stream().map(partners::get).collect(Collectors.toList())
                        .equals(partners.get(part).targets()))
                .filter(part -> !isGuard(part)).collect(Collectors.toList());
    }

    /** A test that leaves the method before anything has changed does the same in both versions when it leaves. */
    private boolean isGuard(Statement test) {
        Predicate<Statement> leadsToChange = it -> it.targets().size() == 1 && it.targets().get(0).index == commonStart
                && it.body.loopAround(it.instructions.get(0)) == null;
        return test.index < commonStart && leadsToChange.test(test) && leadsToChange.test(partners.get(test))
                && Stream.of(test, partners.get(test)).allMatch(this::isOnlyWayOn)
                && test.body.statements().get(commonStart - 1).has(insn -> insn.getOpcode() == Opcodes.ATHROW
                        || Instructions.within(insn, Opcodes.IRETURN, Opcodes.RETURN));
    }

    private boolean isOnlyWayOn(Statement test) {
        return test.body.statements().stream().limit(commonStart)
                .allMatch(part -> part == test || part.targets().stream().allMatch(to -> to.index < commonStart));
    }
}
