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
        for (long played = 0; played < millis; played += WINDOW_MILLIS) {
            long before = Meters.compilerNanos();
            play(WINDOW_MILLIS);
            long compiling = TimeUnit.NANOSECONDS.toMillis(Math.abs(Meters.compilerNanos() - before));
            if (compiling < PairedTiming.IDLE_SHARE * WINDOW_MILLIS) {
                return;
            }
        }
    }

    public void play(long millis) {
        parts.forEach(part -> part.spent = 0);
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (System.nanoTime() < end && !parts.isEmpty()) {
            Part part = Collections.min(parts, Comparator.comparingDouble(each -> each.spent / each.share));
            long start = System.nanoTime();
            try {
                part.spent += Math.max(part.code.run().nanos, (System.nanoTime() - start) / MOST_PREPARING);
            } catch (Throwable unrepeatable) {
                parts.remove(part);
            }
        }
    }
}
