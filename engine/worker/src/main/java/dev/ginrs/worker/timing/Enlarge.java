package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Guard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Makes other workloads from recorded calls, on which a gain may turn into a loss: larger calls on which the original
 * still returns in good time, and the calls whose results it has yet to remember.
 */
public final class Enlarge implements Operation {
    /** Each is tried only if the one before went well, so that a cost that explodes with size is met early. */
    private static final int[] FACTORS = {4, 32};
    private static final int[] FACTORS_ALONE = {4, 32, 256};
    private static final int MAX_PLACES = 6;
    private static final int MAX_CALLS = 16;
    private static final long MAX_STEPS = 20_000_000;
    private static final long CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(30);
    private static final long PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(60);

    private MethodRef method;
    /** These are the calls that were timed, and all that were recorded. */
    private String calls;
    private String allCalls;

    @Override
    public List<Workload> run(Channel channel) throws IOException, ClassNotFoundException, Unrecordable {
        Replays replays = new Replays(Session.current().guardedLoader(Collections.emptyMap()), method);
        List<Workload> workloads = new ArrayList<>();
        workloads.add(new Workload(null, 1, misses(replays, Call.read(allCalls))));
        List<Call> recorded = Call.read(calls);
        Map<String, Boolean> isArgument = places(replays, recorded);
        workloads.add(enlarge(replays, recorded, null, Place::isArgument, FACTORS, channel));
        if (isArgument.size() > 1 || isArgument.containsValue(false)) {
            for (String name : isArgument.keySet().stream().limit(MAX_PLACES).collect(Collectors.toList())) {
                Predicate<Place> alone = place -> place.name.equals(name);
                workloads.add(enlarge(replays, recorded, name, alone, FACTORS_ALONE, channel));
            }
        }
        if (isArgument.size() > 1 && isArgument.containsValue(false)) {
            workloads.add(enlarge(replays, recorded, "arguments and fields", place -> true, FACTORS, channel));
        }
        workloads.removeIf(workload -> workload.count == 0);
        return workloads;
    }

    /** Says of each place that can grow, by name, whether it is an argument. */
    private static Map<String, Boolean> places(Replays replays, List<Call> recorded) {
        Map<String, Boolean> places = new LinkedHashMap<>();
        for (Call call : recorded) {
            try {
                Place.of(replays.inputsOf(call), replays)
                        .forEach(place -> places.put(place.name, place.isArgument()));
            } catch (Unrecordable | RuntimeException unusable) {
                continue;
            }
        }
        return places;
    }

    /**
     * The calls that leave something in a static field. Failing those, the ones that change their receiver, where
     * most do not: as many repeats of a call as a test likes may follow its one miss.
     */
    private List<Call> misses(Replays replays, List<Call> recorded) {
        StaticMemory memory = new StaticMemory(replays, Collections.emptyMap(), method);
        List<Call> statics = new ArrayList<>();
        List<Call> receivers = new ArrayList<>();
        List<Call> returning = Lists.filter(recorded, call -> !call.threw);
        long end = Meters.cpuNanos() + 10 * PASS_NANOS;
        for (int i = 0; i < returning.size() && statics.size() < MAX_CALLS && Meters.cpuNanos() < end; i++) {
            try {
                Object[] inputs = replays.inputsOf(returning.get(i));
                Snapshot receiver = replays.snapshotter.take(new Object[] {inputs[0]});
                boolean returned = replays.invoke(inputs).thrown == null;
                if (returned && memory.hasChanged()) {
                    statics.add(returning.get(i));
                } else if (returned && !receiver.equals(replays.snapshotter.take(new Object[] {inputs[0]}))) {
                    receivers.add(returning.get(i));
                }
            } catch (Unrecordable unusable) {
                continue;
            } finally {
                memory.forget();
            }
        }
        return !statics.isEmpty() || 2 * receivers.size() > returning.size() ? statics
                : receivers.subList(0, Math.min(receivers.size(), MAX_CALLS));
    }

    private static Workload enlarge(Replays replays, List<Call> recorded, String part, Predicate<Place> grows,
            int[] factors, Channel channel) throws IOException {
        Workload best = new Workload(part, 1, Collections.emptyList());
        List<Call> sources = recorded;
        for (int factor : factors) {
            List<Call> enlarged = new ArrayList<>();
            sources = enlargeSome(replays, sources, grows, factor, enlarged);
            best = enlarged.isEmpty() ? best : new Workload(part, factor, enlarged);
            channel.event(null);
        }
        return best;
    }

    /** Returns the calls that could be enlarged. */
    static List<Call> enlargeSome(Replays replays, List<Call> calls, Predicate<Place> grows, int factor,
            List<Call> enlarged) {
        List<Call> sources = new ArrayList<>();
        List<Call> shuffled = new ArrayList<>(calls);
        Collections.shuffle(shuffled, new Random(0));
        long spent = 0;
        long bytes = 0;
        for (int i = 0; i < shuffled.size() && enlarged.size() < MAX_CALLS && spent < PASS_NANOS
                && bytes < Snapshotter.MAX_BYTES; i++) {
            Call call = shuffled.get(i);
            try {
                Object[] inputs = replays.inputsOf(call);
                List<Place> places = Lists.filter(Place.of(inputs, replays), grows);
                if (!Scaling.scale(inputs, places, factor)) {
                    continue;
                }
                Snapshot larger = replays.snapshotter.take(inputs);
                long nanos = nanosToReturn(replays, larger);
                spent += Math.abs(nanos);
                if (nanos > 0 && nanos < CALL_NANOS) {
                    sources.add(call);
                    enlarged.add(new Call(larger, call.test, false, 0));
                    bytes += larger.bytes();
                }
            } catch (Unrecordable | RuntimeException unusable) {
                continue;
            }
        }
        return sources;
    }

    /** Returns the call's time, which is negated if the call did not return. */
    static long nanosToReturn(Replays replays, Snapshot call) throws Unrecordable {
        Object[] inputs = replays.rebuilder.rebuild(call);
        Guard.arm(MAX_STEPS);
        try {
            long start = Meters.cpuNanos();
            boolean returned = replays.invoke(inputs).thrown == null && !Guard.tripped();
            return (Meters.cpuNanos() - start + 1) * (returned ? 1 : -1);
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
    }

    private static final class Workload {
        /** This names what grew, and is null if all the arguments did. */
        final String part;
        /** With 1, nothing grew, and the calls are misses. */
        final int factor;
        final int count;
        final byte[] calls;

        Workload(String part, int factor, List<Call> calls) throws IOException {
            this.part = part;
            this.factor = factor;
            this.calls = Call.encode(calls);
            count = calls.size();
        }
    }
}
