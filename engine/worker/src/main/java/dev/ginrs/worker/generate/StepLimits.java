package dev.ginrs.worker.generate;

import dev.ginrs.worker.runtime.Guard;

/**
 * Limits the steps of a statement. An initialiser runs under whichever statement is first, and a limit that ended it
 * would leave its class unusable, so it has a far higher one. Instrumented code calls the public methods.
 */
public final class StepLimits {
    private static final long STATEMENT = 100_000;
    private static final long INITIALISER = 200_000_000;

    private static int initialisers;

    private StepLimits() {
    }

    static void beginStatement() {
        initialisers = 0;
        Guard.arm(STATEMENT);
    }

    public static void beginInitialiser() {
        if (initialisers++ == 0) {
            Guard.arm(INITIALISER);
        }
    }

    public static void endInitialiser() {
        if (--initialisers == 0) {
            Guard.arm(STATEMENT);
        }
    }
}
