package dev.ginrs.worker.runtime;

import dev.ginrs.worker.MethodRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Counts the calls of registered methods. */
public final class Probes {
    private static final List<MethodRef> METHODS = new ArrayList<>();
    private static long[] calls = new long[1 << 12];

    private Probes() {
    }

    /** Called by instrumented code. */
    public static void enter(int probe) {
        calls[probe]++;
    }

    public static synchronized int register(MethodRef method) {
        if (METHODS.size() == calls.length) {
            calls = Arrays.copyOf(calls, 2 * calls.length);
        }
        METHODS.add(method);
        return METHODS.size() - 1;
    }

    public static synchronized MethodRef method(int probe) {
        return METHODS.get(probe);
    }

    /** The calls of one method since it was last drained. */
    public static synchronized long drain(int probe) {
        long count = calls[probe];
        calls[probe] = 0;
        return count;
    }

    /** Drains every method, adding its calls to the map. */
    public static synchronized void drainInto(Map<Integer, Long> counts) {
        for (int probe = 0; probe < METHODS.size(); probe++) {
            if (calls[probe] != 0) {
                counts.merge(probe, drain(probe), Long::sum);
            }
        }
    }
}
