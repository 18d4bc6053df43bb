package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.runtime.GlobalState;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Times the call under way. Times are the thread's own, so that a busy machine changes no verdict. */
public final class Watchdog {
    private static final long POLL_MILLIS = 100;
    private static final long INTERRUPT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(4);
    private static final long BLOCKED_NANOS = TimeUnit.SECONDS.toNanos(30);

    private volatile Running running;
    private Running noticed;
    private long cpuWhenNoticed;
    private long wallWhenNoticed;

    /** Does some work on a thread of its own. Empty if one of its calls got stuck. */
    public <T> Optional<T> supervise(Callable<T> work) throws InterruptedException, ExecutionException {
        GlobalState state = new GlobalState();
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "gin-behaviour");
        thread.setDaemon(true);
        thread.start();
        try {
            while (true) {
                try {
                    return Optional.of(task.get(POLL_MILLIS, TimeUnit.MILLISECONDS));
                } catch (TimeoutException unfinished) {
                    if (isStuck(thread)) {
                        return Optional.empty();
                    }
                }
            }
        } finally {
            state.restore();
        }
    }

    /** {@code ifStuck} gives the conclusion should the call never end, or null for none. */
    public void begin(Supplier<Conclusion> ifStuck) {
        running = new Running(ifStuck);
    }

    public void end() {
        running = null;
    }

    /**
     * Must be called again and again, since it times a call from when it first sees it. It interrupts a call that only
     * waits.
     */
    @SuppressWarnings("deprecation")
    private boolean isStuck(Thread thread) {
        Running current = running;
        long cpu = Meters.THREADS.getThreadCpuTime(thread.getId());
        if (current == null || current != noticed) {
            noticed = current;
            cpuWhenNoticed = cpu;
            wallWhenNoticed = System.nanoTime();
            return false;
        }
        long wall = System.nanoTime() - wallWhenNoticed;
        Thread.State state = thread.getState();
        if (wall > INTERRUPT_NANOS && (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)) {
            thread.interrupt();
        }
        return cpu - cpuWhenNoticed > STUCK_NANOS || wall > BLOCKED_NANOS;
    }

    public Conclusion conclusion() {
        return noticed.ifStuck.get();
    }

    private static final class Running {
        final Supplier<Conclusion> ifStuck;

        Running(Supplier<Conclusion> ifStuck) {
            this.ifStuck = ifStuck;
        }
    }
}
