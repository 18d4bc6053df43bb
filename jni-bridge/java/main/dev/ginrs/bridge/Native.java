package dev.ginrs.bridge;

/**
 * The engine's exports. A handle is valid from {@code start} to {@code close}, on one thread. A panic in any of them
 * arrives as a RuntimeException.
 */
final class Native {
    private Native() {
    }

    static native long start(String request);

    /** Returns the next event as JSON, or null if none comes in time. */
    static native String poll(long run, long millis);

    static native void answer(long run, String answer);

    static native void cancel(long run);

    /** Stops the run, waits for its threads and frees it. */
    static native void close(long run);
}
