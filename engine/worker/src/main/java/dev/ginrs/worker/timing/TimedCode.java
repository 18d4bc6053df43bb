package dev.ginrs.worker.timing;

/** The original or a variant, ready to be timed. */
public abstract class TimedCode {
    private static final long WARM_NANOS = 100_000_000;

    private final long warmCalls;
    private long totalCalls;
    private long totalNanos;

    protected TimedCode(long warmCalls) {
        this.warmCalls = warmCalls;
    }

    /** Runs for a short time, and fails with the reason if the code misbehaves. */
    protected abstract Slice measure() throws Throwable;

    public final Slice run() throws Throwable {
        Slice slice = measure();
        totalCalls += slice.calls;
        totalNanos += slice.nanos;
        return slice;
    }

    /** Says whether the method has run enough for the JIT to have taken an interest in it. */
    final boolean isWarm() {
        return totalCalls >= warmCalls || totalNanos >= WARM_NANOS;
    }

    /** This says what some calls cost together. */
    public static final class Slice {
        public final long nanos;
        final long calls;
        final long bytes;

        public Slice(long calls, long nanos, long bytes) {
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
