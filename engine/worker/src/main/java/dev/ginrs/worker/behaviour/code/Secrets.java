package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;

/**
 * Knows comparisons that take the same time wherever their operands differ. They are told by their shape: a loop pairs
 * the elements of two sequences, and nothing that it finds there can end it.
 */
final class Secrets {
    private Secrets() {
    }

    /** Gives a reason that completes "the edit ...", or null if all is well. */
    static String problem(Body before, Body after) {
        List<Body> old = before.withParts(after.program);
        List<Body> now = after.withParts(before.program);
        boolean compares = old.stream().anyMatch(Secrets::isComparison);
        boolean delegates = count(old, call -> call.calls(Trait.COMPARES_IN_CONSTANT_TIME)
                || call.used().stream().anyMatch(Secrets::isComparison)) > 0;
        Predicate<Value> peeks = value -> value.calls(Trait.STOPS_AT_DIFFERENCE) || pairsElements(value);
        Predicate<Value> branches = value -> value.insn instanceof JumpInsnNode && !value.is(Opcodes.GOTO);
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
            return loop == null ? body.isGenerated() && pair.is(Opcodes.IXOR)
                    : runsToItsEnd(body, loop);
        });
    }

    private static long count(List<Body> bodies, Predicate<Value> test) {
        return bodies.stream().flatMap(Body::values).filter(test).count();
    }

    private static boolean pairsElements(Value operation) {
        if (operation.within(Opcodes.IOR, Opcodes.LOR)) {
            // Gathering the bits of one sequence compares it with zeros.
            return operation.body.method.desc.endsWith(")Z") && operation.operand(0).contains(operation)
                    && !sequences(operation.operand(1), 2).isEmpty();
        }
        boolean gathersAnswers = operation.calls(Trait.COMPARES_VALUES) && operation.call().name.equals("equals")
                && operation.uses().stream().anyMatch(use -> use.is(Opcodes.IAND));
        if (!gathersAnswers && !operation.within(Opcodes.IXOR, Opcodes.LXOR)
                && !operation.within(Opcodes.IF_ICMPEQ, Opcodes.IF_ICMPNE)
                && !operation.is(Opcodes.ISUB) && !operation.is(Opcodes.LCMP)) {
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
            if (value.within(Opcodes.IALOAD, Opcodes.LALOAD) || value.calls(Trait.READS_ELEMENT)
                    || value.within(Opcodes.BALOAD, Opcodes.SALOAD)) {
                value.operand(0).forEach(whole -> found.add(identify(whole)));
            } else if (depth > 0 && (value.is(Opcodes.IAND) || value.calls(Trait.UNBOXES)
                    || value.within(Opcodes.I2L, Opcodes.I2S))) {
                found.addAll(sequences(value.operand(0), depth - 1));
            }
        }
        return found;
    }

    private static String identify(Value sequence) {
        if (sequence.parameter() >= 0) {
            return "parameter " + sequence.parameter();
        }
        return !sequence.isField() ? "at " + sequence.body.position(sequence.insn) : sequence.names()
                + sequence.operand(0).stream().map(Value::parameter).sorted().collect(Collectors.toList());
    }

    /** Only a test of the index leaves it, and it fills no array, as a cipher would. */
    private static boolean runsToItsEnd(Body body, int[] loop) {
        IntPredicate inside = position -> loop[0] <= position && position <= loop[1];
        return body.values().filter(value -> inside.test(body.position(value.insn))).noneMatch(value -> {
            AbstractInsnNode insn = value.insn;
            if (insn instanceof JumpInsnNode && !inside.test(body.position(((JumpInsnNode) insn).label))) {
                return value.operands().stream().flatMap(use -> use.values().stream())
                        .noneMatch(operand -> operand.is(Opcodes.IINC) || operand.names().contains(".has"));
            }
            return value.within(Opcodes.IRETURN, Opcodes.RETURN) || value.is(Opcodes.ATHROW)
                    || value.within(Opcodes.IASTORE, Opcodes.SASTORE);
        });
    }
}
