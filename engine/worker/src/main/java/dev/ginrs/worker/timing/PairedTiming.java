package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.timing.TimedCode.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/**
 * Runs two sides in turns until the JIT has been idle for long enough, and measures that last stretch. Each round is a
 * slice of each side, in random order, so whatever else the machine does falls on both.
 */
public final class PairedTiming {
    /** The JIT counts as idle while it uses less than this share of a core. */
    public static final double IDLE_SHARE = 0.08;
    /** A JIT that keeps a core this busy has a queue, and gets through it sooner if it has this thread's core too. */
    private static final double BUSY_SHARE = 0.7;
    /** The JIT drops from its queue what has not run for 50 ms. */
    private static final long PAUSE_MILLIS = 30;
    private static final int LOPSIDED = 4;
    private static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** This says how long to run. */
    public static final class Plan {
        /** This says how often to look at the JIT. */
        long windowMillis;
        long measureMillis;
        int rounds;
        /** This says when to stop waiting for the JIT. */
        long limitMillis;
    }

    /** This says what one call costs on each side. */
    public static final class Result {
        double originalNanos;
        double variantNanos;
        double originalBytes;
        double variantBytes;
        /** The JIT was idle throughout. */
        boolean steady;
        /** Both sides had run enough to be compiled. */
        boolean warm;
    }

    private final TimedCode original;
    private final TimedCode variant;
    private final Plan plan;
    private final Random random = new Random();
    private boolean isCompiling;

    public PairedTiming(TimedCode original, TimedCode variant, Plan plan) {
        this.original = original;
        this.variant = variant;
        this.plan = plan;
    }

    /** Calls {@code stillRunning} now and then, so that the engine does not take a long timing for a hang. */
    public Result run(Runnable stillRunning) throws Throwable {
        long start = System.nanoTime();
        long heartbeat = start;
        List<Window> windows = new ArrayList<>();
        while (true) {
            long left = plan.limitMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
            if (isCompiling && left > plan.measureMillis) {
                windows.clear();
                window(PAUSE_MILLIS / 3, PAUSE_MILLIS);
                continue;
            }
            windows.add(window(plan.windowMillis, 0));
            while (isEnough(windows.subList(1, windows.size()))) {
                windows.remove(0);
            }
            boolean steady = windows.stream().allMatch(window -> window.steady);
            long now = System.nanoTime();
            if (isEnough(windows) && (steady || now - start > TimeUnit.MILLISECONDS.toNanos(plan.limitMillis))) {
                return summarise(windows, steady);
            }
            if (now - heartbeat > HEARTBEAT_NANOS) {
                heartbeat = now;
                stillRunning.run();
            }
        }
    }

    private Window window(long millis, long pauseMillis) throws Throwable {
        Window window = new Window();
        boolean warm = original.isWarm() && variant.isWarm();
        long compiler = Meters.compilerNanos();
        long collector = Meters.collectionNanos();
        long bytes = Meters.allocatedBytes();
        long start = System.nanoTime();
        do {
            Slice[] round = new Slice[2];
            int first = random.nextInt(2);
            for (int turn = 0; turn < 2; turn++) {
                round[turn ^ first] = (turn == first ? original : variant).run();
            }
            catchUp(original, round[0], round[1]);
            catchUp(variant, round[1], round[0]);
            window.rounds.add(round);
            window.nanos = System.nanoTime() - start;
        } while (window.nanos < TimeUnit.MILLISECONDS.toNanos(millis));
        Thread.sleep(pauseMillis);
        window.bytes = Meters.allocatedSince(bytes);
        window.collectionNanos = Meters.collectionNanos() - collector;
        // The total falls when a compiler thread ends, and then says nothing.
        long compiling = Math.abs(Meters.compilerNanos() - compiler);
        window.steady = warm && compiling < IDLE_SHARE * window.nanos;
        isCompiling = compiling > BUSY_SHARE * (System.nanoTime() - start);
        return window;
    }

    /** Beside a call that takes very long, a quick one would get too few turns ever to be compiled. */
    private static void catchUp(TimedCode side, Slice own, Slice other) throws Throwable {
        long end = System.nanoTime() + other.nanos;
        while (other.nanos > LOPSIDED * own.nanos && !side.isWarm() && System.nanoTime() < end) {
            side.run();
        }
    }

    private boolean isEnough(List<Window> windows) {
        long nanos = 0;
        int rounds = 0;
        for (Window window : windows) {
            nanos += window.nanos;
            rounds += window.rounds.size();
        }
        return nanos >= TimeUnit.MILLISECONDS.toNanos(plan.measureMillis) && rounds >= plan.rounds;
    }

    /**
     * Medians leave out the slices that another process or a collection interrupted. A collection is set off by either
     * side and caused by both, so its time is then shared out by what each allocates.
     */
    private Result summarise(List<Window> windows, boolean steady) {
        List<Slice[]> rounds = new ArrayList<>();
        long bytes = 1;
        long collectionNanos = 0;
        for (Window window : windows) {
            rounds.addAll(window.rounds);
            bytes += window.bytes;
            collectionNanos += window.collectionNanos;
        }
        double nanosPerByte = (double) collectionNanos / bytes;
        double nanos = median(rounds, round -> round[0].nanosPerCall());
        double ratio = Math.exp(median(rounds, round -> Math.log(round[1].nanosPerCall() / round[0].nanosPerCall())));
        Result result = new Result();
        result.originalBytes = median(rounds, round -> round[0].bytesPerCall());
        result.variantBytes = median(rounds, round -> round[1].bytesPerCall());
        result.originalNanos = nanos + nanosPerByte * result.originalBytes;
        result.variantNanos = nanos * ratio + nanosPerByte * result.variantBytes;
        result.steady = steady;
        result.warm = original.isWarm() && variant.isWarm();
        return result;
    }

    private static double median(List<Slice[]> rounds, ToDoubleFunction<Slice[]> figure) {
        double[] values = rounds.stream().mapToDouble(figure).sorted().toArray();
        return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    private static final class Window {
        /** Each round has the original's slice, and then the variant's. */
        final List<Slice[]> rounds = new ArrayList<>();
        long nanos;
        long bytes;
        long collectionNanos;
        boolean steady;
    }
}
