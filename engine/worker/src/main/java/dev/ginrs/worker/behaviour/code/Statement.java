package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** The instructions between two points where the operand stack is empty: a simple statement, or one condition. */
public final class Statement {
    final Body body;
    final int index;
    final int line;
    final List<AbstractInsnNode> instructions = new ArrayList<>();

    private String key;

    Statement(Body body, int index, int line) {
        this.body = body;
        this.index = index;
        this.line = line;
    }

    /** Equal for statements that do the same under the same handlers, wherever they jump out to. */
    String key() {
        if (key == null) {
            key = instructions.stream().map(this::keyOf).collect(Collectors.joining(";"))
                    + handlers().stream().map(handler -> handler.type).collect(Collectors.toList());
        }
        return key;
    }

    /** Where its jumps lead, and then its handlers. */
    List<Statement> targets() {
        Stream<LabelNode> jumps = instructions.stream().flatMap(insn -> Instructions.labels(insn).stream());
        return Stream.concat(jumps, handlers().stream().map(handler -> handler.handler)).map(body::statementOf)
                .collect(Collectors.toList());
    }

    /** Says whether it is the whole condition of a {@code while} or a {@code for}. */
    boolean headsLoop() {
        int[] loop = body.loopAround(instructions.get(0));
        Predicate<Statement> leaves = part -> part.has(insn -> Instructions.labels(insn).stream()
                .anyMatch(label -> body.position(label) > loop[1]));
        return loop != null && body.statementOf(body.method.instructions.get(loop[0])) == this && leaves.test(this)
                && body.statements().stream().skip(index + 1).limit(1)
                        .noneMatch(next -> next.line == line && leaves.test(next));
    }

    /** Says whether a like statement of the other version reads another of the variables that both have. */
    boolean swapsVariablesWith(Statement other) {
        BiFunction<Statement, Statement, List<String>> shared = (own, theirs) -> own.instructions.stream()
                .filter(Instructions::readsLocal).map(own.body::localName)
                .filter(theirs.body::hasLocal).collect(Collectors.toList());
        return body.toString().equals(other.body.toString())
                && !shared.apply(this, other).equals(shared.apply(other, this));
    }

    Set<String> reads() {
        return locals(Instructions::readsLocal);
    }

    Set<String> writes() {
        return locals(Instructions::writesLocal);
    }

    Stream<Value> values() {
        return instructions.stream().map(insn -> new Value(body, insn));
    }

    /** The instructions of all the statements that are written before it. */
    Stream<Value> earlierValues() {
        return body.statements().stream().limit(index).flatMap(Statement::values);
    }

    boolean has(Predicate<AbstractInsnNode> test) {
        return instructions.stream().anyMatch(test);
    }

    private Set<String> locals(Predicate<AbstractInsnNode> access) {
        return instructions.stream().filter(access).map(body::localName).collect(Collectors.toSet());
    }

    private List<TryCatchBlockNode> handlers() {
        int position = body.position(instructions.get(0));
        return body.method.tryCatchBlocks.stream()
                .filter(block -> body.position(block.start) <= position && position < body.position(block.end))
                .collect(Collectors.toList());
    }

    private String keyOf(AbstractInsnNode insn) {
        StringBuilder text = new StringBuilder().append(insn.getOpcode()).append(' ');
        if (Instructions.readsLocal(insn) || Instructions.writesLocal(insn)) {
            text.append(body.localName(insn));
        }
        for (Object constant : Instructions.constants(insn)) {
            text.append(constant.getClass().getSimpleName()).append(constant.toString().length()).append(':')
                    .append(constant);
        }
        for (LabelNode label : Instructions.labels(insn)) {
            text.append('>').append(instructions.indexOf(Instructions.atOrAfter(label)));
        }
        List<Body> generated = body.generatedFor(insn);
        generated.forEach(part -> text.append('{').append(part.fingerprint()).append('}'));
        String names = Instructions.names(insn);
        return text.append(generated.isEmpty() && !body.isGenerated() ? names : names.replaceAll("\\$\\d+", "\\$"))
                .toString();
    }
}
