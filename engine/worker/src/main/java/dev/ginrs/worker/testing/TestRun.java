package dev.ginrs.worker.testing;

import com.sun.management.ThreadMXBean;
import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Guard;
import dev.ginrs.worker.runtime.Probes;
import dev.ginrs.worker.runtime.Servers;
import dev.ginrs.worker.testing.TestResult.Status;
import dev.ginrs.worker.watch.Sightings;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One pass over some tests: arms the guard for each, and turns the framework's events into results. */
public final class TestRun {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** How much one test may cost. */
    static final class Limit {
        long steps = Long.MAX_VALUE;
        long millis = TimeUnit.DAYS.toMillis(1);
    }

    /** What the engine asks of a run. */
    public static final class Rules {
        /** By test id. */
        Map<String, Limit> limits = new HashMap<>();
        /** The limit for other tests, and for what runs between tests. */
        Limit otherwise = new Limit();
        boolean failFast;
        boolean stopAtTimeOut;
        int exceptionWork;
    }

    private final List<Selection> selections;
    private final Rules rules;
    private final List<TestResult> results = new ArrayList<>();
    private final Set<String> reported = new HashSet<>();
    private final Map<Integer, Long> setUpCalls = new HashMap<>();

    /** Hears the id of each test that ends, and null as one begins. */
    Consumer<String> onBoundary = test -> { };

    /** A framework that outlasts this run. Without one, the run creates its own. */
    Framework shared;

    /** Whether each result is to hold the calls of its test. */
    boolean countsCalls;

    private Selection selection;
    private TestResult running;
    private TestResult setUp;
    private long setUpSteps;
    private boolean stopped;
    private volatile boolean cutShort;
    private volatile long deadline = System.nanoTime() + TimeUnit.DAYS.toNanos(1);

    public TestRun(List<Selection> selections, Rules rules) {
        this.selections = selections;
        this.rules = rules;
    }

    /** Runs tests that passed the baseline, on the calling thread, with no limits. */
    public static List<TestResult> withoutLimits(ClassLoader loader, List<TestId> tests) {
        TestRun run = new TestRun(Selection.of(tests), new Rules());
        run.execute(loader);
        return run.results();
    }

    public void execute(ClassLoader loader) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        Framework framework = shared == null ? Frameworks.current().create() : shared;
        ClassPath.follow(loader);
        Servers.allow(true);
        for (int index = 0; index < selections.size() && !stopped(); index++) {
            thread.setContextClassLoader(loader);
            beginClass(selections.get(index));
            try {
                framework.run(Class.forName(selection.owner, false, loader), selection, this);
            } catch (ReflectiveOperationException | RuntimeException | Error broken) {
                ended(Status.FAILED, broken);
                cutShort = running != null;
            }
            endClass();
        }
        if (shared == null) {
            framework.close();
        }
        Guard.arm(Long.MAX_VALUE);
        ClassPath.unfollow(loader);
        Servers.allow(false);
        thread.setContextClassLoader(before);
    }

    public synchronized List<TestResult> results() {
        return new ArrayList<>(results);
    }

    /** Null between tests. */
    public synchronized TestId running() {
        return running == null ? null : running.test;
    }

    boolean startsContainer(ClassLoader loader) {
        return Container.mayOccur() && selections.stream().anyMatch(each -> Container.of(each.owner, loader) != null);
    }

    synchronized boolean stopped() {
        return stopped;
    }

    /** Whether a test's failure ended its whole class, as running out of memory does under JUnit 5. */
    boolean wasCutShort() {
        return cutShort;
    }

    synchronized long setUpSteps() {
        return setUpSteps;
    }

    synchronized Map<Integer, Long> setUpCalls() {
        return setUpCalls;
    }

    long nanosLeft() {
        return deadline - System.nanoTime();
    }

    /** A refused effect settles the verdict, and the test may wait for ever for what it was refused. */
    synchronized void hurryIfRefused(long nanos) {
        if (Effects.hasRefused() && nanosLeft() > nanos) {
            deadline = System.nanoTime() + nanos;
        }
    }

    synchronized void started(String method, String id) {
        closeSetUp();
        if (stopped) {
            // Not every framework can be told to stop, but any test can be made to fail at its first step.
            Guard.arm(0);
            return;
        }
        onBoundary.accept(null);
        running = new TestResult(new TestId(selection.owner, method, id));
        arm(rules.limits.getOrDefault(id, rules.otherwise));
        running.allocatedBytes = -allocatedBytes(Thread.currentThread());
        running.cpuNanos = -THREADS.getCurrentThreadCpuTime();
        running.wallNanos = -System.nanoTime();
    }

    /** The running test, or between tests the class's set-up, did not pass. The first cause stands. */
    synchronized void ended(Status status, Throwable cause) {
        TestResult result = running == null ? setUp : running;
        if (!stopped && (result.status == Status.PASSED || result.status == Status.SKIPPED)) {
            result.fail(status, cause);
        }
    }

    synchronized void finished() {
        if (running != null) {
            running.wallNanos += System.nanoTime();
            running.cpuNanos += THREADS.getCurrentThreadCpuTime();
            running.allocatedBytes += allocatedBytes(Thread.currentThread());
            running.steps = Guard.steps();
            running.blocks = Sightings.takeBlocks();
            running.seen = Sightings.take();
            onBoundary.accept(running.test.id);
            if (countsCalls) {
                Probes.drainInto(running.calls);
            }
            running.fixedPort = Servers.takeFixedPort();
            judge(running);
            report(running);
            running = null;
        } else {
            closeSetUp();
        }
        Thread.interrupted();
        arm(rules.otherwise);
    }

    /** The test thread is beyond help: blames what it was running. */
    synchronized void abandon(Status status, String why) {
        if (running != null && selection.wants(running.test.method, running.test.id)) {
            TestResult blamed = new TestResult(running.test);
            blamed.wallNanos = running.wallNanos + System.nanoTime();
            blamed.external = Effects.takeExternal();
            blamed.seen = Sightings.take();
            blamed.end(status, why);
            report(blamed);
        } else if (setUp != null) {
            setUp.external = Effects.takeExternal();
            setUp.end(status, why);
            reportRest();
        }
        running = null;
        stopped = true;
    }

    private synchronized void beginClass(Selection next) {
        selection = next;
        reported.clear();
        setUp = new TestResult(new TestId(next.owner, "", next.owner));
        arm(rules.otherwise);
    }

    private synchronized void endClass() {
        if (running != null) {
            finished();
        }
        closeSetUp();
        reportRest();
    }

    private void closeSetUp() {
        setUpSteps += Guard.steps();
        if (countsCalls) {
            Probes.drainInto(setUpCalls);
        }
        judge(setUp);
    }

    /** A failed set-up fails the tests that it kept from running, or else stands as a result of its own. */
    private void reportRest() {
        int before = results.size();
        if (selection.tests != null) {
            for (TestId test : selection.tests.values()) {
                if (!reported.contains(test.id)) {
                    TestResult missing = new TestResult(test);
                    missing.exception = setUp.exception;
                    missing.end(setUp.status, setUp.message);
                    if (setUp.status == Status.PASSED) {
                        missing.end(Status.SKIPPED, "did not run");
                    }
                    report(missing);
                }
            }
        }
        boolean setUpFailed = setUp.status != Status.PASSED && setUp.status != Status.SKIPPED;
        if (results.size() == before && !stopped && (setUpFailed || setUp.external != null)) {
            results.add(setUp);
            stopped = rules.failFast && setUpFailed;
        }
    }

    /** A trip, an exit or a refused effect decides the verdict, whoever caught the throw. */
    private void judge(TestResult result) {
        String external = Effects.takeExternal();
        if (external != null) {
            result.external = external;
        }
        if (Effects.takeExit()) {
            result.end(Status.CRASHED, "tried to exit the JVM");
        } else if (external != null && !Effects.externalAllowed()) {
            result.end(Status.FAILED, external);
        } else if (Guard.tripped()) {
            result.exception = null;
            result.end(Status.TIMED_OUT, nanosLeft() < 0 ? "ran out of time" : "ran far longer than the original");
        }
    }

    private void report(TestResult result) {
        if (!stopped && selection.wants(result.test.method, result.test.id) && reported.add(result.test.id)) {
            results.add(result);
            stopped = rules.failFast && result.status != Status.PASSED
                    || rules.stopAtTimeOut && result.status == Status.TIMED_OUT;
        }
    }

    private void arm(Limit limit) {
        deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(limit.millis);
        Guard.arm(limit.steps);
    }

    @SuppressWarnings("deprecation")
    static long allocatedBytes(Thread thread) {
        return THREADS.getThreadAllocatedBytes(thread.getId());
    }
}
