package dev.ginrs.worker.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Numbers the goals in the class under test, as its instructions go by. */
final class Goals {
    final List<Goal> all = new ArrayList<>();
    private String method;
    private int line;

    static final class Goal {
        /** This is one of entry, branch, boundary, mutant, and none for a place that only keeps the numbering. */
        String kind;
        String method;
        int line;
        /** This is the text that a mutant replaces. */
        String literal;
    }

    void enter(MethodNode next) {
        method = next.name;
        line = Stream.of(next.instructions.toArray()).filter(LineNumberNode.class::isInstance)
                .mapToInt(each -> ((LineNumberNode) each).line).findFirst().orElse(0);
    }

    void pass(AbstractInsnNode instruction) {
        line = instruction instanceof LineNumberNode ? ((LineNumberNode) instruction).line : line;
    }

    int add(String kind) {
        Goal goal = new Goal();
        goal.kind = kind;
        goal.method = method;
        goal.line = line;
        all.add(goal);
        return all.size() - 1;
    }

    int addMutantOf(String literal) {
        int mutant = add("mutant");
        all.get(mutant).literal = literal;
        return mutant;
    }
}
