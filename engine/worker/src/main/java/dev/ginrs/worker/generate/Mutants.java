package dev.ginrs.worker.generate;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/**
 * The small faults that are built into the class under test, of which at most one is switched on. Each is known by the
 * number of its goal. Instrumented code calls the public methods.
 */
public final class Mutants {
    static final int NONE = -1;
    /** A method that returns a type from {@link #EMPTY_TYPES} gives the value at the same position. */
    static final Object[] EMPTY_VALUES = {null, "", 0, 0L, 0.0, false, Collections.emptyList(), Collections.emptyList(),
        Collections.emptySet(), Collections.emptyMap(), Optional.empty()};
    static final List<String> EMPTY_TYPES = Stream.of(Object.class, String.class, Integer.class, Long.class,
            Double.class, Boolean.class, List.class, Collection.class, Set.class, Map.class, Optional.class)
            .map(Class::getName).collect(Collectors.toList());

    static volatile int active = NONE;
    /** These would have changed a value or a path. No other needs to be run. */
    static boolean[] infected = {};

    private Mutants() {
    }

    public static boolean strikes(int mutant) {
        infected[mutant] = true;
        return mutant == active;
    }

    public static String text(String literal, int mutant) {
        return strikes(mutant) ? literal + "\uFFFF" : literal;
    }

    public static int character(int literal, int mutant) {
        return strikes(mutant) ? Character.MAX_VALUE : literal;
    }

    /** Gives the factor that negates a number. */
    public static int sign(int mutant) {
        return strikes(mutant) ? 1 : -1;
    }

    public static int intResult(int result, int wrong, int mutant) {
        return result != wrong && strikes(mutant) ? wrong : result;
    }

    public static long longResult(long result, int mutant) {
        return result != 0 && strikes(mutant) ? 0 : result;
    }

    public static float floatResult(float result, int mutant) {
        return result != 0 && strikes(mutant) ? 0 : result;
    }

    public static double doubleResult(double result, int mutant) {
        return result != 0 && strikes(mutant) ? 0 : result;
    }

    public static Object objectResult(Object result, int empty, int mutant) {
        return result != EMPTY_VALUES[empty] && strikes(mutant) ? EMPTY_VALUES[empty] : result;
    }

    /** Each of these four takes the opcode that its operation has for ints. */
    public static int ints(int left, int right, int opcode, int mutant) {
        int chosen = choose(opcode, mutant);
        boolean shifts = chosen >= Opcodes.ISHL && chosen <= Opcodes.IUSHR;
        long wide = chosen == Opcodes.IUSHR ? Integer.toUnsignedLong(left) : left;
        return (int) whole(wide, shifts ? Math.floorMod(right, Integer.SIZE) : right, chosen);
    }

    public static long longs(long left, long right, int opcode, int mutant) {
        return whole(left, right, choose(opcode, mutant));
    }

    /** A double has enough digits that rounding twice gives what an operation on floats gives. */
    public static float floats(float left, float right, int opcode, int mutant) {
        return (float) doubles(left, right, opcode, mutant);
    }

    public static double doubles(double left, double right, int opcode, int mutant) {
        switch (choose(opcode, mutant)) {
            case Opcodes.IADD:
                return left + right;
            case Opcodes.ISUB:
                return left - right;
            case Opcodes.IMUL:
                return left * right;
            case Opcodes.IDIV:
                return left / right;
            default:
                return left % right;
        }
    }

    private static long whole(long left, long right, int opcode) {
        switch (opcode) {
            case Opcodes.IADD:
                return left + right;
            case Opcodes.ISUB:
                return left - right;
            case Opcodes.IMUL:
                return left * right;
            case Opcodes.IDIV:
                return left / right;
            case Opcodes.IREM:
                return left % right;
            case Opcodes.ISHL:
                return left << right;
            case Opcodes.ISHR:
                return left >> right;
            case Opcodes.IUSHR:
                return left >>> right;
            case Opcodes.IAND:
                return left & right;
            case Opcodes.IOR:
                return left | right;
            default:
                return left ^ right;
        }
    }

    private static int choose(int opcode, int mutant) {
        if (!strikes(mutant)) {
            return opcode;
        }
        switch (opcode) {
            case Opcodes.IADD:
                return Opcodes.ISUB;
            case Opcodes.ISUB:
                return Opcodes.IADD;
            case Opcodes.IMUL:
                return Opcodes.IDIV;
            case Opcodes.IDIV:
            case Opcodes.IREM:
                return Opcodes.IMUL;
            case Opcodes.ISHL:
                return Opcodes.ISHR;
            case Opcodes.ISHR:
            case Opcodes.IUSHR:
                return Opcodes.ISHL;
            case Opcodes.IAND:
                return Opcodes.IOR;
            default:
                return Opcodes.IAND;
        }
    }
}
