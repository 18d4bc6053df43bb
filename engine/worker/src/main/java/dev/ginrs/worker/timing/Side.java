package dev.ginrs.worker.timing;

/** The original or a variant, ready to be timed. */
interface Side {
    /** Runs for a short time, and fails with the reason if the code misbehaves. */
    Slice run() throws Throwable;

    /** Whether the method has run enough for the JIT to have taken an interest in it. */
    boolean isWarm();

    /** What some calls cost together. */
    final class Slice {
        final long calls;
        final long nanos;
        final long bytes;

        Slice(long calls, long nanos, long bytes) {
            this.calls = calls;
            this.nanos = Math.max(nanos, 1);
            this.bytes = Math.max(bytes, 0);
        }

        double nanosPerCall() {
            return (double) nanos / calls;
        }

        double bytesPerCall() {
            return (double) bytes / calls;
        }
    }
}
