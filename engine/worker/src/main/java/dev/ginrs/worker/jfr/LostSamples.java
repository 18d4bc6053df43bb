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
 * Makes up for the samples of one thread that Flight Recorder loses: in array intrinsics, in dispatch stubs, in garbage
 * collection, and in the JVM itself, which makes exceptions and answers reflection.
 *
 * <p>A second sampler loses none, but sees the thread only at safepoints. So it decides no more than where the lost
 * time goes: to the methods that it sees more of than the recorder does.
 */
final class LostSamples {
    /** This stands for all code outside the project. */
    static final String ELSEWHERE = "";
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    /** This names the method that a stack is charged to, or gives null for a stack that does not count. */
    private final Function<List<StackFrame>, String> chargeOf;
    private final List<Sighting> sightings = new ArrayList<>();
    private final Map<String, Double> recorded = new HashMap<>();
    private final List<Long> instants = new ArrayList<>();
    private volatile boolean watching;

    private static final class Sighting {
        final List<StackFrame> stack;
        final long nanos;

        Sighting(List<StackFrame> stack, long nanos) {
            this.stack = stack;
            this.nanos = nanos;
        }
    }

    LostSamples(Function<List<StackFrame>, String> chargeOf) {
        this.chargeOf = chargeOf;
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
    void recorded(List<StackFrame> stack, long instant) {
        instants.add(instant);
        recorded.merge(chargeOf.apply(stack), 1.0, Double::sum);
    }

    /** Gives stacks in the project, each with the number of lost samples that it stands for. */
    void forEach(ObjLongConsumer<List<StackFrame>> action) {
        double period = period();
        Map<String, Double> sighted = new HashMap<>();
        sightings.forEach(it -> sighted.merge(chargeOf.apply(it.stack), it.nanos / period, Double::sum));
        sighted.remove(null);
        recorded.remove(null);
        double lost = sum(sighted) - sum(recorded);
        Map<String, Double> excess = new HashMap<>();
        sighted.forEach((name, count) -> excess.put(name, Math.max(0, count - recorded.getOrDefault(name, 0.0))));
        // What is lost outside the project must not pay for the bias of safepoints inside it.
        double lostHere = lost - excess.getOrDefault(ELSEWHERE, 0.0);
        excess.remove(ELSEWHERE);
        double scale = Math.min(1, lostHere / sum(excess));

        Map<String, Double> owed = new HashMap<>();
        for (Sighting sighting : sightings) {
            String name = chargeOf.apply(sighting.stack);
            if (scale > 0 && excess.containsKey(name)) {
                double share = sighting.nanos / period / sighted.get(name);
                long count = Math.round(owed.merge(name, share * scale * excess.get(name), Double::sum));
                owed.merge(name, (double) -count, Double::sum);
                if (count > 0) {
                    action.accept(sighting.stack, count);
                }
            }
        }
    }

    /** The recorder is slower than it is asked to be. Its true pace shows in the gaps where it loses nothing. */
    private double period() {
        Collections.sort(instants);
        List<Long> gaps = new ArrayList<>();
        for (int i = 1; i < instants.size(); i++) {
            gaps.add(instants.get(i) - instants.get(i - 1));
        }
        Collections.sort(gaps);
        long asked = ProfileWorkload.PERIOD.toNanos();
        return gaps.isEmpty() ? asked : Math.max(asked, Math.min(2 * asked, gaps.get(gaps.size() / 3)));
    }

    private static double sum(Map<String, Double> counts) {
        return counts.values().stream().mapToDouble(Double::doubleValue).sum();
    }
}
