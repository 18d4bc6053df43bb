package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.timing.PairedTiming;
import dev.ginrs.worker.timing.TimedCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Plays the parts of a workload by turns, each for its share of the time. */
public final class Mix {
    private static final long WINDOW_MILLIS = 200;
    /** A part whose inputs take far longer to make than its calls do is charged for some of that. */
    private static final int MOST_PREPARING = 4;

    private final List<Part> parts = new ArrayList<>();

    /** The calls of one method, and their part of the workload's time. */
    public static final class Part {
        private byte[] scripts;
        private double share;
        private transient TimedCode code;
        private transient long spent;
    }

    public Mix(List<Part> all) throws IOException, ReflectiveOperationException {
        ClassLoader loader = Session.current().plainLoader(Collections.emptyMap());
        for (Part part : all) {
            try {
                part.code = new TimedScripts(loader, Workload.decode(part.scripts), Collections.emptySet());
                parts.add(part);
            } catch (Unrecordable unfit) {
                // The other parts still tell where the time goes.
            }
        }
    }

    /** Plays until the JIT is idle, or the time is over. */
    public void warmUp(long millis) throws ReflectiveOperationException {
        boolean isIdle = false;
        for (long start = System.nanoTime(); !isIdle && millisSince(start) < millis; ) {
            long before = Meters.compilerNanos();
            play(WINDOW_MILLIS);
            long compiling = TimeUnit.NANOSECONDS.toMillis(Math.abs(Meters.compilerNanos() - before));
            isIdle = hasPlayedAll() && compiling < PairedTiming.IDLE_SHARE * WINDOW_MILLIS;
        }
        parts.forEach(part -> part.spent = 0);
    }

    public boolean hasPlayedAll() {
        return parts.stream().allMatch(part -> part.spent > 0);
    }

    /** Goes on where it stopped, so that slow parts do not keep the others from their turns. */
    public void play(long millis) {
        for (long begun = System.nanoTime(); millisSince(begun) < millis && !parts.isEmpty(); ) {
            Part part = Collections.min(parts, Comparator.comparingDouble(each -> each.spent / each.share));
            long start = System.nanoTime();
            try {
                part.spent += Math.max(part.code.run().nanos, (System.nanoTime() - start) / MOST_PREPARING);
            } catch (Throwable unrepeatable) {
                parts.remove(part);
            }
        }
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }
}
