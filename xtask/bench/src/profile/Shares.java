package bench;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Parts that are each hard for some kind of profiler. Each takes a time in proportion to its argument. */
public final class Shares {
    private static final int[] NUMBERS = new java.util.Random(1).ints(1 << 14).toArray();
    private static final Pattern WORDS = Pattern.compile("(\\w+)@(\\w+)");
    public static long sink;

    private Shares() {
    }

    /** The JIT gives its loop no safepoint. */
    public static void countedLoop(int turns) {
        long state = sink | 1;
        for (int index = 0; index < turns * 10_000; index++) {
            state = state * 6_364_136_223_846_793_005L + (state >>> 29);
        }
        sink += state;
    }

    /** The JIT inlines every call, and a counter costs more than the callee. */
    public static void tinyCalls(int turns) {
        long state = sink;
        for (int index = 0; index < turns * 10_000; index++) {
            state = mix(state + number(index));
        }
        sink += state;
    }

    public static void recursion(int turns) {
        for (int turn = 0; turn < turns; turn++) {
            sink += fibonacci(18 + (turn & 1));
        }
    }

    public static void intrinsic(int turns) {
        for (int turn = 0; turn < turns; turn++) {
            int[] copy = Arrays.copyOf(NUMBERS, NUMBERS.length);
            sink += Arrays.equals(copy, NUMBERS) ? 1 : 0;
        }
    }

    public static void library(int turns) {
        for (int turn = 0; turn < turns; turn++) {
            Map<String, Integer> counts = new HashMap<>();
            for (int index = 0; index < 20; index++) {
                counts.merge(WORDS.matcher("to name" + index + "@host today").replaceAll("$2"), 1, Integer::sum);
            }
            sink += counts.size();
        }
    }

    private static int number(int index) {
        return NUMBERS[index & (NUMBERS.length - 1)];
    }

    private static long mix(long value) {
        return (value ^ value >>> 31) * 0x9E3779B97F4A7C15L;
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }
}
