package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Guard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Makes larger versions of recorded calls, on which the original still returns in good time. */
public final class Enlarge implements Operation {
    /** Each is tried only if the one before went well, so that a cost that explodes with size is met early. */
    private static final int[] FACTORS = {4, 32};
    private static final int MAX_CALLS = 16;
    private static final long MAX_STEPS = 20_000_000;
    private static final long CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(30);
    private static final long PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(60);

    private MethodRef method;
    private String calls;

    @Override
    public Object run(Channel channel) throws IOException, ClassNotFoundException, Unrecordable {
        Replays replays = new Replays(Session.current().guardedLoader(Collections.emptyMap()), method);
        List<Call> recorded = Call.read(calls);
        List<Call> best = new ArrayList<>();
        Reply reply = new Reply();
        for (int factor : FACTORS) {
            List<Call> enlarged = new ArrayList<>();
            recorded = enlargeSome(replays, recorded, factor, enlarged);
            if (!enlarged.isEmpty()) {
                best = enlarged;
                reply.factor = factor;
                reply.count = best.size();
            }
        }
        reply.calls = Call.encode(best);
        return reply;
    }

    /** Returns the calls that could be enlarged. */
    private static List<Call> enlargeSome(Replays replays, List<Call> calls, int factor, List<Call> enlarged) {
        List<Call> sources = new ArrayList<>();
        List<Call> shuffled = new ArrayList<>(calls);
        Collections.shuffle(shuffled, new Random(0));
        long spent = 0;
        for (int i = 0; i < shuffled.size() && enlarged.size() < MAX_CALLS && spent < PASS_NANOS; i++) {
            Call call = shuffled.get(i);
            try {
                Object[] inputs = replays.rebuilder.rebuild(call.inputs);
                if (!Scaling.scale(inputs, factor)) {
                    continue;
                }
                Snapshot larger = replays.camera.take(inputs);
                long nanos = nanosToReturn(replays, larger);
                spent += Math.abs(nanos);
                if (nanos > 0 && nanos < CALL_NANOS) {
                    sources.add(call);
                    enlarged.add(new Call(larger, call.test, false, 0));
                }
            } catch (Unrecordable | RuntimeException unusable) {
                continue;
            }
        }
        return sources;
    }

    /** Negated if the call did not return. */
    private static long nanosToReturn(Replays replays, Snapshot call) throws Unrecordable {
        Object[] inputs = replays.rebuilder.rebuild(call);
        Guard.arm(MAX_STEPS);
        try {
            long start = System.nanoTime();
            boolean returned = replays.invoke(inputs).thrown == null && !Guard.tripped();
            return (System.nanoTime() - start + 1) * (returned ? 1 : -1);
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
    }

    private static final class Reply {
        int factor;
        int count;
        byte[] calls;
    }
}
