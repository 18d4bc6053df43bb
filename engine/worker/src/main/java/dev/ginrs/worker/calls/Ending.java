package dev.ginrs.worker.calls;

/** How a call ended. */
public final class Ending {
    /** This is the boxed result or a constructor's new object. It is null for a void method and when the call threw. */
    public final Object value;
    /** This is null when the call returned. */
    public final Throwable thrown;

    public Ending(Object value, Throwable thrown) {
        this.value = value;
        this.thrown = thrown;
    }

    /** Sums up this ending and the state in which the call left its inputs, for comparison with another JVM's. */
    public long digest(Object[] inputs) {
        return Digest.of(value, thrown, inputs);
    }
}
