package dev.ginrs.worker.runtime;

/**
 * Counts the calls and loop turns of project code, and throws past a limit: a hang then costs milliseconds, and ends
 * at the same step on every machine. Threads race on the count, which only ever delays a trip.
 */
public final class Guard {
    private static final Error TRIP = new Tripped();

    private static long limit = Long.MAX_VALUE;
    private static long left = Long.MAX_VALUE;
    private static volatile boolean tripped;

    private Guard() {
    }

    /** Called by instrumented code. */
    public static void step() {
        if (--left < 0) {
            tripped = true;
            throw TRIP;
        }
    }

    public static void arm(long steps) {
        limit = steps;
        left = steps;
        tripped = false;
    }

    /** Makes the next step throw. */
    public static void trip() {
        tripped = true;
        limit -= left;
        left = 0;
    }

    public static long steps() {
        return limit - left;
    }

    /** Whether the limit was passed since {@link #arm}, whoever caught the throw. */
    public static boolean tripped() {
        return tripped;
    }

    private static final class Tripped extends Error {
        Tripped() {
            super("ran far longer than the original", null, false, false);
        }
    }
}
