package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.run.Checkpoint;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.timing.Compare;
import dev.ginrs.worker.timing.PairedTiming;
import dev.ginrs.worker.timing.TimedCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Times a variant against the original on one workload, each in a loader of its own. */
public final class TimeWorkload implements Operation {
    private static final long SLICE_NANOS = 400_000;
    private static final long MOST_PREPARING_NANOS = 3_000_000;
    private static final long WARM_CALLS = 20_000;
    private static final int MOST_REPEATS = 1 << 14;
    /** A JVM that times several workloads keeps its loaders, whose code is then already compiled. */
    private static final ClassLoader[] LOADERS = new ClassLoader[2];

    private byte[] workload;
    private Map<String, byte[]> original;
    private Map<String, byte[]> variant;
    private boolean variantFirst;
    private PairedTiming.Plan plan;

    @Override
    public Compare.Reply run(Channel channel) throws IOException, ClassNotFoundException {
        Workload read;
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(workload))) {
            read = (Workload) in.readObject();
        }
        return Compare.reply(() -> {
            Timed[] sides = new Timed[2];
            for (int side : variantFirst ? new int[] {1, 0} : new int[] {0, 1}) {
                Map<String, byte[]> classes = side == 0 ? original : variant;
                boolean isNew = LOADERS[side] == null || read.kind == Workload.Kind.MISSES;
                ClassLoader loader = isNew ? Session.current().plainLoader(classes) : LOADERS[side];
                LOADERS[side] = LOADERS[side] == null ? loader : LOADERS[side];
                sides[side] = new Timed(loader, read, classes.keySet());
            }
            return new PairedTiming(sides[0], sides[1], plan);
        }, channel);
    }

    private static final class Timed extends TimedCode {
        private final ClassLoader loader;
        private final Workload workload;
        /** For misses, this is the static state before any call. */
        private final Checkpoint memory;
        private LastCalls calls;
        private int repeats = 1;

        Timed(ClassLoader loader, Workload workload, Set<String> classes)
                throws Unrecordable, ReflectiveOperationException {
            super(WARM_CALLS);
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
}
