package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.Lists;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;

/**
 * Recognises a switch on a string. javac makes of it a switch on the hash, a test with {@code equals} for each label,
 * and a switch on the label's number. Only a collision of hashes could take those tests both ways.
 */
final class TextSwitch {
    private TextSwitch() {
    }

    static boolean startsAt(Statement statement) {
        return hasSwitch(statement) && statement.values().anyMatch(value -> value.calls("java/lang/String.hashCode("))
                && !labels(statement).isEmpty();
    }

    static List<String> labels(Statement start) {
        return between(start).stream().flatMap(Statement::values).map(Value::literal).filter(Objects::nonNull)
                .collect(Collectors.toList());
    }

    /** Says whether a statement lies between the two switches. */
    static boolean holds(Statement statement) {
        return Lists.filter(statement.body.statements().subList(0, statement.index), TextSwitch::hasSwitch).stream()
                .anyMatch(start -> startsAt(start) && between(start).contains(statement));
    }

    /** Both switches have the line of the source's, which tells them from two that somebody wrote. */
    private static List<Statement> between(Statement start) {
        List<Statement> all = start.body.statements();
        int end = start.index + 1;
        while (end < all.size() && all.get(end).line == start.line && !hasSwitch(all.get(end))) {
            end++;
        }
        boolean isClosed = end < all.size() && all.get(end).line == start.line;
        return all.subList(start.index + 1, isClosed ? end : start.index + 1);
    }

    private static boolean hasSwitch(Statement statement) {
        return statement.has(insn -> Instructions.within(insn, Opcodes.TABLESWITCH, Opcodes.LOOKUPSWITCH));
    }
}
