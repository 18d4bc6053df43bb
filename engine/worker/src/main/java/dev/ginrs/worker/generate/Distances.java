package dev.ginrs.worker.generate;

import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;

/** How near the running statement has come to each open goal. Instrumented code calls the public methods. */
public final class Distances {
    private static final int MOST_SEEDS = 64;
    private static final int LONGEST_SLEEP_MILLIS = 500;

    static final List<int[][]> SWITCHES = new ArrayList<>();
    static final Set<TestValue> SEEDS = new LinkedHashSet<>();
    static TypeTable types;
    static BitSet open = new BitSet();
    /** The test has read a clock, chance or its surroundings. */
    static boolean varies;
    /** The test has changed the JVM, or slept for long. */
    static boolean hasEffects;
    static long slept;
    private static final Map<Integer, Double> NEAREST = new TreeMap<>();
    private static double hint;

    private Distances() {
    }

    static synchronized Map<Integer, Double> take() {
        Map<Integer, Double> taken = new TreeMap<>(NEAREST);
        NEAREST.clear();
        return taken;
    }

    public static void enter(int goal) {
        reach(goal, 0);
    }

    /**
     * A condition has five goals: falling through, jumping, comparing equal numbers, the mutant that negates it, and
     * the one that moves its boundary.
     */
    public static boolean ints(int left, int right, int opcode, int goal) {
        if (left != right && (open.get(goal) || open.get(goal + 1))) {
            seed(right);
        }
        return branch(Code.jumps(opcode, left, right), Math.abs((double) left - right), goal)
                ^ (left == right && Mutants.strikes(goal + 4));
    }

    /** Tests the result of a comparison, whose operands were further apart than it says. */
    public static boolean hinted(int result, int opcode, int goal) {
        return branch(Code.jumps(opcode, result, 0), hint, goal) ^ (result == 0 && Mutants.strikes(goal + 4));
    }

    public static boolean references(Object left, Object right, int opcode, int goal) {
        return branch(left == right == (opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IFNULL), 1, goal);
    }

    public static void choose(int key, int id) {
        int[][] cases = SWITCHES.get(id);
        int taken = cases[0][1];
        for (int index = 1; index < cases.length; index++) {
            taken = cases[index][0] == key ? cases[index][1] : taken;
            reach(cases[index][1], 1 + Math.abs((double) key - cases[index][0]));
        }
        reach(cases[0][1], 1);
        reach(taken, 0);
    }

    public static int longs(long left, long right) {
        hint = Math.abs((double) left - right);
        seed(right);
        return Long.compare(left, right);
    }

    public static int doubles(double left, double right, int unordered) {
        hint = Double.isNaN(left - right) ? Double.MAX_VALUE : Math.abs(left - right);
        return left > right ? 1 : left == right ? 0 : left < right ? -1 : unordered;
    }

    public static int floats(float left, float right, int unordered) {
        return doubles(left, right, unordered);
    }

    /** Measures how far apart two strings are, before a call such as {@code equals} or {@code startsWith}. */
    public static void strings(Object left, Object right, int goal) {
        hint = 1;
        if (left instanceof String && right instanceof String && (open.get(goal) || open.get(goal + 1))) {
            String one = (String) left;
            String other = (String) right;
            hint = 128.0 * Math.abs(one.length() - other.length());
            for (int index = 0; index < Math.min(one.length(), other.length()); index++) {
                hint += Math.min(127, Math.abs(one.charAt(index) - other.charAt(index)));
            }
            seed(other);
            seed(one);
        }
    }

    public static void vary() {
        varies = true;
    }

    public static void noteEffect() {
        hasEffects = true;
    }

    public static void sleep(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("timeout value is negative");
        }
        slept += Math.min(millis, LONGEST_SLEEP_MILLIS + 1);
        hasEffects |= slept > LONGEST_SLEEP_MILLIS;
    }

    private static boolean branch(boolean jumps, double apart, int goal) {
        reach(jumps ? goal + 1 : goal, 0);
        reach(jumps ? goal : goal + 1, 1 + apart);
        reach(goal + 2, apart);
        return jumps ^ Mutants.strikes(goal + 3);
    }

    static void reach(int goal, double distance) {
        if (open.get(goal)) {
            synchronized (Distances.class) {
                NEAREST.merge(goal, Math.min(distance, Double.MAX_VALUE), Math::min);
            }
        }
    }

    private static void seed(Object value) {
        if (SEEDS.size() < MOST_SEEDS) {
            synchronized (Distances.class) {
                SEEDS.add(TestValue.of(value, types));
            }
        }
    }
}
