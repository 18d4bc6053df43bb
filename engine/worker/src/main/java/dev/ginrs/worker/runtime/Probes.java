package dev.ginrs.worker.runtime;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;

/** Counts the calls of registered methods. */
public final class Probes {
    private static int registered;
    private static long[] calls = new long[1 << 12];
    private static BitSet initialising = new BitSet();
    private static long[] callsBeforeInitialiser;
    private static int initialisers;

    private Probes() {
    }

    /** Called by instrumented code. */
    public static void enter(int probe) {
        calls[probe]++;
    }

    /** Called by code that {@link Initialisers} has marked. */
    public static synchronized void enterInitialiser() {
        if (initialisers++ == 0) {
            callsBeforeInitialiser = Arrays.copyOf(calls, registered);
        }
    }

    public static synchronized void leaveInitialiser() {
        if (initialisers > 0 && --initialisers == 0) {
            for (int probe = 0; probe < registered; probe++) {
                if (calls[probe] > (probe < callsBeforeInitialiser.length ? callsBeforeInitialiser[probe] : 0)) {
                    initialising.set(probe);
                }
            }
        }
    }

    /** The methods that static initialisers have called since this was last asked. */
    public static synchronized BitSet takeInitialising() {
        if (initialisers > 0) {
            // One of them threw.
            initialisers = 1;
            leaveInitialiser();
        }
        BitSet taken = initialising;
        initialising = new BitSet();
        return taken;
    }

    public static synchronized int register() {
        if (registered == calls.length) {
            calls = Arrays.copyOf(calls, 2 * calls.length);
        }
        return registered++;
    }

    /** The calls of one method since it was last drained. */
    public static synchronized long drain(int probe) {
        long count = calls[probe];
        calls[probe] = 0;
        return count;
    }

    /** Drains every method, adding its calls to the map. */
    public static synchronized void drainInto(Map<Integer, Long> counts) {
        for (int probe = 0; probe < registered; probe++) {
            if (calls[probe] != 0) {
                counts.merge(probe, drain(probe), Long::sum);
            }
        }
    }
}
