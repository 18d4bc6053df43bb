package dev.ginrs.worker.jfr;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/**
 * Makes up for the samples of one thread that Flight Recorder loses: in array intrinsics, in garbage collection, and in
 * the JVM itself, which makes exceptions and answers reflection.
 *
 * <p>A second sampler loses none, but sees the thread only at safepoints, and so charges inlined code to its caller. So
 * a method gains only the time in which it is sighted beyond all that the recorder has of it and of its callees.
 */
final class LostSamples {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
    private static final String ELSEWHERE = "";

    /** This names a stack's methods of the project, the innermost first. It gives null if the stack does not count. */
    private final Function<List<StackFrame>, List<String>> methodsIn;
    private final List<Sighting> sightings = new ArrayList<>();
    /** By method, these are the recorder's samples that have it anywhere on their stack. */
    private final Map<String, Long> recorded = new HashMap<>();
    private long samples;
    private volatile boolean watching;

    private static final class Sighting {
        final List<StackFrame> stack;
        final long nanos;

        Sighting(List<StackFrame> stack, long nanos) {
            this.stack = stack;
            this.nanos = nanos;
        }
    }

    LostSamples(Function<List<StackFrame>, List<String>> methodsIn) {
        this.methodsIn = methodsIn;
    }

    /** Samples the current thread while it does some work. */
    void watch(Runnable work) throws InterruptedException {
        Thread watched = Thread.currentThread();
        Thread sampler = new Thread(() -> sample(watched), "gin-sampler");
        sampler.setDaemon(true);
        watching = true;
        sampler.start();
        try {
            work.run();
        } finally {
            watching = false;
            sampler.join();
        }
    }

    private void sample(Thread thread) {
        long last = System.nanoTime();
        while (watching) {
            LockSupport.parkNanos(PAUSE_NANOS);
            boolean runs = thread.getState() == Thread.State.RUNNABLE;
            StackTraceElement[] stack = thread.getStackTrace();
            long now = System.nanoTime();
            if (runs && watching) {
                sighted(StackFrame.of(stack), now - last);
            }
            last = now;
        }
    }

    void sighted(List<StackFrame> stack, long nanos) {
        sightings.add(new Sighting(stack, nanos));
    }

    /** Takes one of the recorder's samples of the thread. */
    void recorded(List<StackFrame> stack) {
        List<String> methods = charged(stack);
        samples += methods.isEmpty() ? 0 : 1;
        methods.stream().distinct().forEach(method -> recorded.merge(method, 1L, Long::sum));
    }

    /** Gives stacks in the project, each with the number of lost samples that it stands for. */
    void forEach(ObjLongConsumer<List<StackFrame>> action) {
        Map<String, List<Sighting>> byMethod = new HashMap<>();
        for (Sighting sighting : sightings) {
            charged(sighting.stack).stream().findFirst()
                    .ifPresent(method -> byMethod.computeIfAbsent(method, it -> new ArrayList<>()).add(sighting));
        }
        // The recorder also loses samples at random, so each that it keeps stands for more than its period.
        double time = byMethod.values().stream().mapToDouble(LostSamples::nanosOf).sum();
        double lost = byMethod.entrySet().stream()
                .mapToDouble(it -> lostNanos(it.getKey(), it.getValue(), nanosOfSample(time))).sum();
        double unit = nanosOfSample(time - lost);
        byMethod.remove(ELSEWHERE);
        byMethod.forEach((method, own) -> share(lostNanos(method, own, unit) / unit, own, action));
    }

    private List<String> charged(List<StackFrame> stack) {
        List<String> methods = methodsIn.apply(stack);
        return methods == null ? Collections.emptyList()
                : methods.isEmpty() ? Collections.singletonList(ELSEWHERE) : methods;
    }

    private double nanosOfSample(double time) {
        return Math.max(ProfileWorkload.PERIOD.toNanos(), samples == 0 ? 0 : time / samples);
    }

    private double lostNanos(String method, List<Sighting> own, double unit) {
        return Math.max(0, nanosOf(own) - unit * recorded.getOrDefault(method, 0L));
    }

    /** Shares some samples out among sightings, by their times. */
    private static void share(double count, List<Sighting> among, ObjLongConsumer<List<StackFrame>> action) {
        double perNano = count / nanosOf(among);
        double owed = 0;
        for (Sighting sighting : among) {
            owed += perNano * sighting.nanos;
            long whole = Math.round(owed);
            owed -= whole;
            if (whole > 0) {
                action.accept(sighting.stack, whole);
            }
        }
    }

    private static double nanosOf(List<Sighting> some) {
        return some.stream().mapToDouble(sighting -> sighting.nanos).sum();
    }
}
