package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.testing.TestId;
import dev.ginrs.worker.testing.TestResult;
import dev.ginrs.worker.testing.TestRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs some tests again and again, and gives the time of some methods in the pass where each was quickest. */
public final class TimeMethods implements Operation {
    private static final int LEAST_PASSES = 3;

    private List<MethodRef> methods;
    private List<TestId> tests;
    private long millis;

    private static final class Timed {
        /**
         * This is the time in the quickest pass, less that of the other methods. It is zero if no pass called the
         * method.
         */
        long nanos;
        long calls;
        long allNanos;
    }

    /** These are the hooked calls under way on one thread. Time goes to the innermost. */
    private static final class Calls {
        int[] open = new int[16];
        int depth;
        long since;
    }

    /** The answer is in the order of the methods. A pass in which a test fails ends the timing, and does not count. */
    @Override
    public List<Timed> run(Channel channel) {
        Session session = Session.current();
        long[] nanos = new long[methods.size()];
        long[] calls = new long[methods.size()];
        ThreadLocal<Calls> threads = ThreadLocal.withInitial(Calls::new);
        Map<String, byte[]> hooked = new HashMap<>();
        List<Timed> all = new ArrayList<>();
        for (MethodRef method : methods) {
            CallHooks.attach(hooked, method, new Clock(all.size(), threads, nanos, calls));
            all.add(new Timed());
        }
        ClassLoader loader = session.plainLoader(hooked);
        long end = Long.MAX_VALUE;
        for (int pass = 0; pass < LEAST_PASSES || System.nanoTime() < end; pass++) {
            Arrays.fill(nanos, 0);
            Arrays.fill(calls, 0);
            if (TestRun.withoutLimits(loader, tests).stream().anyMatch(it -> it.status != TestResult.Status.PASSED)) {
                break;
            }
            for (int index = 0; index < nanos.length; index++) {
                Timed timed = all.get(index);
                timed.allNanos += nanos[index];
                // The first pass loads classes and fills caches.
                if (pass > 0 && calls[index] > 0 && (timed.calls == 0 || nanos[index] < timed.nanos)) {
                    timed.nanos = nanos[index];
                    timed.calls = calls[index];
                }
            }
            end = pass == 0 ? System.nanoTime() + millis * 1_000_000 : end;
        }
        return all;
    }

    /** Threads race on the sums, which only ever loses time. */
    private static final class Clock implements CallHooks.Observer {
        private final int method;
        private final ThreadLocal<Calls> threads;
        private final long[] nanos;
        private final long[] calls;

        Clock(int method, ThreadLocal<Calls> threads, long[] nanos, long[] calls) {
            this.method = method;
            this.threads = threads;
            this.nanos = nanos;
            this.calls = calls;
        }

        @Override
        public void enter(Object[] inputs) {
            Calls thread = charged();
            if (thread.depth == thread.open.length) {
                thread.open = Arrays.copyOf(thread.open, 2 * thread.depth);
            }
            thread.open[thread.depth++] = method;
            calls[method]++;
        }

        @Override
        public void exit(Object value, Throwable thrown) {
            Calls thread = charged();
            // A constructor that throws before its call of super never tells.
            while (thread.depth > 0 && thread.open[thread.depth - 1] != method) {
                thread.depth--;
            }
            thread.depth = Math.max(0, thread.depth - 1);
        }

        private Calls charged() {
            Calls thread = threads.get();
            long now = System.nanoTime();
            if (thread.depth > 0) {
                nanos[thread.open[thread.depth - 1]] += now - thread.since;
            }
            thread.since = now;
            return thread;
        }
    }
}
