package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.run.Checkpoint;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.timing.TimedCode;
import dev.ginrs.worker.timing.TimedCode.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Times the last calls of a workload's scripts. */
final class TimedScripts extends TimedCode {
    private static final long SLICE_NANOS = 400_000;
    private static final long MOST_PREPARING_NANOS = 3_000_000;
    /** These JVMs compile a method fully after 4,000 calls. */
    private static final long WARM_CALLS = 6_000;
    /** The loops of a call on a grown input count too, and making that input may take far longer than the call. */
    private static final long WARM_GROWN_CALLS = 1_500;
    private static final int MOST_REPEATS = 1 << 14;

    private final ClassLoader loader;
    private final Workload workload;
    /** For misses, this is the static state before any call. */
    private final Checkpoint memory;
    private LastCalls calls;
    private int repeats = 1;

    TimedScripts(ClassLoader loader, Workload workload, Set<String> classes)
            throws Unrecordable, ReflectiveOperationException {
        super(workload.kind == Workload.Kind.GROWN ? WARM_GROWN_CALLS : WARM_CALLS);
        this.loader = loader;
        this.workload = workload;
        List<Object> roots = new ArrayList<>();
        if (workload.kind == Workload.Kind.MISSES) {
            for (String name : classes) {
                Class.forName(name, true, loader);
            }
            NewState.staticFields(classes, loader).forEach(field -> roots.add(Access.read(field, null)));
        }
        memory = new Checkpoint(roots.toArray());
    }

    @Override
    protected Slice measure() throws ReflectiveOperationException, Unrecordable {
        Thread.currentThread().setContextClassLoader(loader);
        long start = System.nanoTime();
        if (calls == null || !workload.reusesObjects) {
            calls = new LastCalls(loader, workload.scripts, workload.reusesObjects ? 1 : repeats);
        }
        memory.restore();
        boolean mayGrow = System.nanoTime() - start < MOST_PREPARING_NANOS && workload.kind != Workload.Kind.MISSES;
        int passes = workload.reusesObjects ? repeats : 1;
        long bytes = Meters.allocatedBytes();
        long nanos = calls.time(passes);
        Slice slice = new Slice((long) calls.count() * passes, nanos, Meters.allocatedSince(bytes));
        repeats *= nanos < SLICE_NANOS / 2 && mayGrow && repeats < MOST_REPEATS ? 2 : 1;
        return slice;
    }
}
