package dev.ginrs.worker.timing;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.testing.TestId;
import dev.ginrs.worker.testing.TestResult;
import dev.ginrs.worker.testing.TestRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Times a method through its tests. A slice is one run of them, of which only the time inside the method counts. */
final class TimedTests extends TimedCode {
    /** The engine lowers the JIT's thresholds in JVMs that time tests. */
    private static final long WARM_CALLS = 2000;
    /** A recursive call passes the hooks on the clock. With less time than this for each, they would be the result. */
    private static final long NANOS_A_NESTED_CALL = 300;

    private final List<TestId> tests;
    private final Stopwatch stopwatch = new Stopwatch();
    private final ClassLoader loader;

    TimedTests(Map<String, byte[]> classes, MethodRef method, List<TestId> tests) {
        super(WARM_CALLS);
        this.tests = tests;
        Map<String, byte[]> overlay = new HashMap<>(classes);
        CallHooks.attach(overlay, method, stopwatch);
        loader = Session.current().plainLoader(overlay);
    }

    @Override
    protected Slice measure() throws Unrecordable {
        for (TestResult result : TestRun.withoutLimits(loader, tests)) {
            if (result.status != TestResult.Status.PASSED) {
                throw new Unrecordable(result.test.owner + "." + result.test.method + " fails when it is repeated");
            }
        }
        Slice slice = stopwatch.take();
        if (slice.calls == 0) {
            throw new Unrecordable("its tests do not call it when they are repeated");
        }
        if (slice.nanos < stopwatch.takeNested() * NANOS_A_NESTED_CALL) {
            throw new Unrecordable("it recurses in steps too short to be timed through its tests");
        }
        return slice;
    }

    /** Follows one thread at a time. It holds no loader, so that the hooks' list keeps no variant alive. */
    private static final class Stopwatch implements CallHooks.Observer {
        private Thread thread;
        private int depth;
        private long startNanos;
        private long startBytes;
        private long calls;
        private long nested;
        private long nanos;
        private long bytes;

        @Override
        public synchronized void enter(Object[] inputs) {
            if (thread == null) {
                thread = Thread.currentThread();
                depth = 1;
                startBytes = Meters.allocatedBytes();
                startNanos = System.nanoTime();
            } else if (thread == Thread.currentThread()) {
                depth++;
                nested++;
            }
        }

        @Override
        public synchronized void exit(Object value, Throwable thrown) {
            if (thread == Thread.currentThread() && --depth == 0) {
                long elapsed = System.nanoTime() - startNanos;
                // The cost of an exception is mostly that of the framework's deep stack.
                if (thrown == null) {
                    nanos += elapsed;
                    bytes += Meters.allocatedSince(startBytes);
                    calls++;
                }
                thread = null;
            }
        }

        synchronized Slice take() {
            Slice slice = new Slice(calls, nanos, bytes);
            thread = null;
            calls = 0;
            nanos = 0;
            bytes = 0;
            return slice;
        }

        synchronized long takeNested() {
            long taken = nested;
            nested = 0;
            return taken;
        }
    }
}
