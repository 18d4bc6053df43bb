package dev.ginrs.worker.behaviour.code;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Pairs the statements that two versions of a method have in common, by longest common subsequence. */
final class Alignment {
    private final Map<Statement, Statement> partners = new IdentityHashMap<>();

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
                .collect(Collectors.toList());
    }
}
