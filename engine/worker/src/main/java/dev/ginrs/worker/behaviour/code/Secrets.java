package dev.ginrs.worker.behaviour.code;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;

/**
 * Knows comparisons that take the same time wherever their operands differ. They are told by their shape: a loop pairs
 * the elements of two sequences, and nothing that it finds there can end it.
 */
final class Secrets {
    private static final Pattern ELEMENT = Pattern.compile("java/lang/\\w+\\.(charAt|codePointAt)\\("
            + "|java/nio/\\w+Buffer\\.get|java/util/\\w*List\\.get\\(");
    private static final Pattern UNBOXES = Pattern.compile("java/lang/\\w+\\.\\w+Value\\(");
    private static final Pattern EQUALS = Pattern.compile("java/[^.]+\\.equals\\(");
    private static final Pattern HASTY = Pattern.compile("java/[^.]+\\.(\\w*[eE]quals\\w*|mismatch|compare\\w*"
            + "|startsWith|endsWith|regionMatches|hashCode|contains|indexOf)\\(");
    private static final Pattern IS_EQUAL = Pattern.compile("java/security/MessageDigest\\.isEqual");

    private Secrets() {
    }

    /** Completes "the edit ...", or is null. */
    static String problem(Body before, Body after) {
        List<Body> old = before.withParts(after.program);
        List<Body> now = after.withParts(before.program);
        boolean compares = old.stream().anyMatch(Secrets::isComparison);
        boolean delegates = old.stream().flatMap(Body::values).anyMatch(call -> Instructions.calls(call.insn, IS_EQUAL)
                || call.body.used(call.insn).stream().anyMatch(Secrets::isComparison));
        Predicate<Value> peeks = value -> Instructions.calls(value.insn, HASTY) || pairsElements(value);
        Predicate<Value> branches = value -> value.insn instanceof JumpInsnNode
                && value.insn.getOpcode() != Opcodes.GOTO;
        boolean leaks = (compares || delegates) && count(now, peeks) > count(old, peeks) || compares
                && (now.stream().noneMatch(Secrets::isComparison) || count(now, branches) > count(old, branches));
        return leaks ? "lets a comparison that takes constant time end early, which may give a secret away" : null;
    }

    static boolean isComparison(Body body) {
        int result = Type.getReturnType(body.method.desc).getSort();
        // Counting or measuring differences is another matter.
        boolean decides = result == Type.BOOLEAN || result == Type.VOID || body.isGenerated()
                || body.instructions().anyMatch(insn -> Instructions.within(insn, Opcodes.IOR, Opcodes.LOR));
        return decides && body.values().filter(Secrets::pairsElements).anyMatch(pair -> {
            int[] loop = body.loopAround(pair.insn);
            return loop == null ? body.isGenerated() && pair.insn.getOpcode() == Opcodes.IXOR
                    : runsToItsEnd(body, loop);
        });
    }

    private static long count(List<Body> bodies, Predicate<Value> test) {
        return bodies.stream().flatMap(Body::values).filter(test).count();
    }

    private static boolean pairsElements(Value operation) {
        AbstractInsnNode insn = operation.insn;
        if (Instructions.within(insn, Opcodes.IOR, Opcodes.LOR)) {
            // Gathering the bits of one sequence compares it with zeros.
            return operation.body.method.desc.endsWith(")Z") && operation.operand(0).contains(operation)
                    && !sequences(operation.operand(1), 2).isEmpty();
        }
        boolean gathersAnswers = Instructions.calls(insn, EQUALS)
                && operation.uses().stream().anyMatch(use -> use.insn.getOpcode() == Opcodes.IAND);
        if (!gathersAnswers && !Instructions.within(insn, Opcodes.IXOR, Opcodes.LXOR)
                && !Instructions.within(insn, Opcodes.IF_ICMPEQ, Opcodes.IF_ICMPNE)
                && insn.getOpcode() != Opcodes.ISUB && insn.getOpcode() != Opcodes.LCMP) {
            return false;
        }
        Set<String> left = sequences(operation.operand(0), 2);
        Set<String> right = sequences(operation.operand(1), 2);
        return !left.isEmpty() && !right.isEmpty() && !left.equals(right);
    }

    /** What the values are elements of, behind so many masks and casts. */
    private static Set<String> sequences(List<Value> values, int depth) {
        Set<String> found = new HashSet<>();
        for (Value value : values) {
            AbstractInsnNode insn = value.insn;
            if (Instructions.within(insn, Opcodes.IALOAD, Opcodes.LALOAD) || Instructions.calls(insn, ELEMENT)
                    || Instructions.within(insn, Opcodes.BALOAD, Opcodes.SALOAD)) {
                value.operand(0).forEach(whole -> found.add(identify(whole)));
            } else if (depth > 0 && (insn.getOpcode() == Opcodes.IAND || Instructions.calls(insn, UNBOXES)
                    || Instructions.within(insn, Opcodes.I2L, Opcodes.I2S))) {
                found.addAll(sequences(value.operand(0), depth - 1));
            }
        }
        return found;
    }

    private static String identify(Value sequence) {
        if (sequence.parameter() >= 0) {
            return "parameter " + sequence.parameter();
        }
        return !sequence.isField() ? "at " + sequence.body.position(sequence.insn) : Instructions.names(sequence.insn)
                + sequence.operand(0).stream().map(Value::parameter).sorted().collect(Collectors.toList());
    }

    /** Only a test of the index leaves it, and it fills no array, as a cipher would. */
    private static boolean runsToItsEnd(Body body, int[] loop) {
        IntPredicate inside = position -> loop[0] <= position && position <= loop[1];
        return body.values().filter(value -> inside.test(body.position(value.insn))).noneMatch(value -> {
            AbstractInsnNode insn = value.insn;
            if (insn instanceof JumpInsnNode && !inside.test(body.position(((JumpInsnNode) insn).label))) {
                return Stream.concat(value.operand(0).stream(), value.operand(1).stream()).noneMatch(operand ->
                        operand.insn instanceof IincInsnNode || Instructions.names(operand.insn).contains(".has"));
            }
            return Instructions.within(insn, Opcodes.IRETURN, Opcodes.RETURN) || insn.getOpcode() == Opcodes.ATHROW
                    || Instructions.within(insn, Opcodes.IASTORE, Opcodes.SASTORE);
        });
    }
}
