package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.GlobalState;
import dev.ginrs.worker.runtime.Guard;
import dev.ginrs.worker.testing.TestResult.Status;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs tests on a thread of their own, keeps their time, and clears up after them. */
final class Supervisor {
    private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long HEARTBEAT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MAX_IDLE_THREADS = 200;
    /** More than this means that a library holds on to old class loaders. */
    private static final int MAX_CLASSES = 60_000;

    /** What the engine learns from a run. */
    static final class Report {
        List<TestResult> results;
        long setUpSteps;
        boolean wroteFiles;
        /** This JVM must not run anything else. */
        boolean mustRestart;
        /** The run ended early, through no choice of its own. */
        boolean abandoned;
    }

    private final Channel channel;
    private final long tickMillis;
    private final Consumer<Thread> onTick;

    Supervisor(Channel channel) {
        this(channel, 50, thread -> { });
    }

    Supervisor(Channel channel, long tickMillis, Consumer<Thread> onTick) {
        this.channel = channel;
        this.tickMillis = tickMillis;
        this.onTick = onTick;
    }

    Report run(TestRun run, ClassLoader loader) throws InterruptedException {
        GlobalState state = new GlobalState();
        long threadsBefore = TestRun.THREADS.getTotalStartedThreadCount();
        // A new thread, so that no thread-local value outlives the variant; named as under the build.
        Thread thread = new Thread(() -> run.execute(loader), "main");
        Throwable[] fatal = new Throwable[1];
        thread.setUncaughtExceptionHandler((dead, cause) -> fatal[0] = cause);
        thread.start();

        Report report = new Report();
        if (!await(thread, run)) {
            run.abandon(Status.TIMED_OUT, "ran out of time");
            report.abandoned = true;
        } else if (fatal[0] != null) {
            run.abandon(Status.CRASHED, fatal[0].getClass().getName());
            report.abandoned = true;
        }
        report.abandoned |= run.wasCutShort();
        report.results = run.results();
        report.setUpSteps = run.setUpSteps();
        report.mustRestart = report.abandoned
                || report.results.stream().anyMatch(Supervisor::mayHaveBrokenLibraries);
        if (loader == ClassLoader.getSystemClassLoader()) {
            // As in the build, what one class of tests leaves is there for the next.
            return report;
        }
        if (!state.restoreSecurityManager()) {
            report.mustRestart = true;
            return report;
        }
        report.wroteFiles = Effects.takeWrite();
        report.mustRestart = report.mustRestart
                || report.wroteFiles && lostWorkingFolder()
                || ClassPath.runsTests()
                || run.startsContainer(loader)
                || TestRun.THREADS.getTotalStartedThreadCount() > threadsBefore + 1 && threadsLinger()
                || ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > MAX_CLASSES;
        state.restore();
        return report;
    }

    private boolean await(Thread thread, TestRun run) throws InterruptedException {
        long lastHeartbeat = System.nanoTime();
        for (thread.join(tickMillis); thread.isAlive(); thread.join(tickMillis)) {
            if (Effects.hasRefused()) {
                run.hurryIfRefused(GRACE_NANOS);
            }
            long left = run.nanosLeft();
            if (left < -GRACE_NANOS && Guard.tripped()) {
                return false;
            }
            if (left < 0) {
                Guard.trip();
                thread.interrupt();
            }
            tick(thread);
            if (System.nanoTime() - lastHeartbeat > HEARTBEAT_NANOS) {
                lastHeartbeat = System.nanoTime();
                channel.event(null);
            }
        }
        return true;
    }

    private void tick(Thread thread) {
        try {
            onTick.accept(thread);
        } catch (SecurityException forbidden) {
            // A test's security manager binds this thread too. The next sample takes this one's time.
        }
    }

    private static boolean mayHaveBrokenLibraries(TestResult result) {
        return OutOfMemoryError.class.getName().equals(result.exception)
                || result.external != null && !Effects.externalAllowed();
    }

    /** A process stays in a folder that was deleted, even once another has taken its name. */
    private static boolean lostWorkingFolder() {
        try {
            return !Files.isSameFile(Paths.get("."), Paths.get("").toAbsolutePath());
        } catch (IOException gone) {
            return true;
        }
    }

    /** Idle pool threads are harmless; one inside project code could act on the next variant. */
    private static boolean threadsLinger() throws InterruptedException {
        if (TestRun.THREADS.getThreadCount() > MAX_IDLE_THREADS) {
            return true;
        }
        if (!anyThreadInProject()) {
            return false;
        }
        Thread.sleep(20);
        return anyThreadInProject();
    }

    private static boolean anyThreadInProject() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> Session.current().classBytes(frame.getClassName()) != null);
    }
}
