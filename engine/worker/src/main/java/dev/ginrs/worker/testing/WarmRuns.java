package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The least that testing a variant could cost: the median time of some tests, run again and again in one loader. */
public final class WarmRuns implements Operation {
    private List<TestId> tests;
    /** For the JIT, and then as long again for the runs that count. */
    private long millis;

    @Override
    public Long run(Channel channel) {
        ClassLoader loader = Session.current().plainLoader(Collections.emptyMap());
        medianNanos(loader);
        return medianNanos(loader);
    }

    private long medianNanos(ClassLoader loader) {
        List<Long> times = new ArrayList<>();
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        for (long start = System.nanoTime(); start - end < 0; start = System.nanoTime()) {
            List<TestResult> results = TestRun.withoutLimits(loader, tests);
            if (results.stream().anyMatch(result -> result.status != TestResult.Status.PASSED)) {
                throw new IllegalStateException("a test fails when it runs again in the same class loader");
            }
            times.add(System.nanoTime() - start);
        }
        Collections.sort(times);
        return times.get(times.size() / 2);
    }
}
