package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.timing.Compare;
import dev.ginrs.worker.timing.PairedTiming;
import dev.ginrs.worker.timing.TimedCode;
import java.io.IOException;
import java.util.Map;

/** Times a variant against the original on one workload, each in a loader of its own. */
public final class TimeWorkload implements Operation {
    /** A JVM that times several workloads keeps its loaders, whose code is then already compiled. */
    private static final ClassLoader[] LOADERS = new ClassLoader[2];

    private byte[] workload;
    private Map<String, byte[]> original;
    private Map<String, byte[]> variant;
    private boolean variantFirst;
    private PairedTiming.Plan plan;

    @Override
    public Compare.Reply run(Channel channel) throws IOException, ClassNotFoundException {
        Workload read = Workload.decode(workload);
        return Compare.reply(() -> {
            TimedCode[] sides = new TimedCode[2];
            for (int side : variantFirst ? new int[] {1, 0} : new int[] {0, 1}) {
                Map<String, byte[]> classes = side == 0 ? original : variant;
                boolean isNew = LOADERS[side] == null || read.kind == Workload.Kind.MISSES;
                ClassLoader loader = isNew ? Session.current().plainLoader(classes) : LOADERS[side];
                LOADERS[side] = LOADERS[side] == null ? loader : LOADERS[side];
                sides[side] = new TimedScripts(loader, read, classes.keySet());
            }
            return new PairedTiming(sides[0], sides[1], plan);
        }, channel);
    }
}
