package dev.ginrs.worker.timing;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.concurrent.TimeUnit;
import org.junit.Test;

/** Times sides that only claim a time, so that no figure depends on the machine. */
public class PairedTimingTest {
    private static TimedCode taking(long nanos) {
        return new TimedCode(100_000) {
            @Override
            protected Slice measure() {
                return new Slice(1, nanos, 0);
            }
        };
    }

    @Test
    public void aQuickSideGetsWarmBesideAVerySlowOne() throws Throwable {
        PairedTiming.Plan plan = new PairedTiming.Plan();
        plan.measureMillis = 1;
        plan.rounds = 5;
        long second = TimeUnit.SECONDS.toNanos(1);
        PairedTiming.Result result = new PairedTiming(taking(second), taking(1000), plan).run(() -> { });
        assertTrue(result.warm);
        assertEquals(second, result.originalNanos, 1);
    }
}
