package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Says what a method is called with, how those calls end, and how its cost grows. */
public final class DescribeCalls implements Operation {
    private static final int MOST_EXAMPLES = 3;
    private static final int MOST_FIELDS = 4;
    private static final int MOST_EXCEPTIONS = 4;
    private static final int[] SIZES = {1, 4, 32, 256};
    /** In a shorter call, the cost of replaying it would hide the growth. */
    private static final long TELLING_NANOS = 5000;
    private static final long TIMING_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private MethodRef method;
    /** This file has the calls that a search may see. */
    private String calls;
    private String allCalls;
    /** No confirmation times those calls, so they may be shown. */
    private boolean showsCalls;
    private transient Replays replays;

    @Override
    public Reply run(Channel channel) throws IOException, ClassNotFoundException, Unrecordable {
        replays = new Replays(Session.current().guardedLoader(Collections.emptyMap()), method);
        List<Call> seen = Call.read(calls);
        Reply reply = new Reply();
        describe(seen, reply);
        for (Call call : Call.read(allCalls)) {
            try {
                reply.changesInputs = reply.changesInputs || replays.changesInputs(call);
                if (call.threw && reply.exceptions.size() < MOST_EXCEPTIONS) {
                    Throwable thrown = replays.invoke(replays.inputsOf(call)).thrown;
                    reply.exceptions.add(Literals.simpleName(thrown.getClass().getName()));
                }
            } catch (Unrecordable | RuntimeException unusable) {
                continue;
            }
        }
        reply.growth = growth(seen, channel);
        return reply;
    }

    private void describe(List<Call> seen, Reply reply) throws Unrecordable {
        Map<String, List<Object>> arguments = new LinkedHashMap<>();
        Map<String, List<Object>> fields = new LinkedHashMap<>();
        for (int i = 0; i < seen.size(); i++) {
            Object[] inputs = replays.inputsOf(seen.get(i));
            for (int position = 1; position < inputs.length; position++) {
                arguments.computeIfAbsent("argument " + position, key -> new ArrayList<>()).add(inputs[position]);
            }
            Lists.filter(Place.of(inputs, replays), place -> !place.isArgument())
                    .forEach(place -> fields.computeIfAbsent(place.name, key -> new ArrayList<>()).add(place.value));
            if (showsCalls && inputs.length > 1 && i % (seen.size() / MOST_EXAMPLES + 1) == 0) {
                reply.examples.add(Arrays.stream(inputs).skip(1).map(Summary::example)
                        .collect(Collectors.joining(", ", method.name + "(", ")")));
            }
        }
        arguments.forEach((name, values) -> reply.values.add(name + ": " + Summary.of(values)));
        fields.entrySet().stream().limit(MOST_FIELDS)
                .forEach(field -> reply.values.add(field.getKey() + ": " + Summary.of(field.getValue())));
    }

    /** Compares the two largest sizes that the method copes with, where fixed costs matter least. */
    private Growth growth(List<Call> seen, Channel channel) throws Unrecordable {
        Growth growth = null;
        List<Call> sources = seen;
        for (int i = 1; i < SIZES.length; i++) {
            List<Call> larger = new ArrayList<>();
            List<Call> smaller = new ArrayList<>();
            sources = Enlarge.enlargeSome(replays, sources, place -> true, SIZES[i], larger);
            Enlarge.enlargeSome(replays, sources, place -> true, SIZES[i - 1], smaller);
            if (!larger.isEmpty() && larger.size() == smaller.size()) {
                long[] nanos = quickestPasses(larger, smaller);
                growth = nanos[0] < TELLING_NANOS * larger.size() ? growth
                        : new Growth(SIZES[i] / SIZES[i - 1], (double) nanos[0] / nanos[1]);
            }
            channel.event(null);
        }
        return growth;
    }

    private long[] quickestPasses(List<Call> larger, List<Call> smaller) throws Unrecordable {
        long largeNanos = Long.MAX_VALUE;
        long smallNanos = Long.MAX_VALUE;
        long end = Meters.cpuNanos() + TIMING_NANOS;
        while (Meters.cpuNanos() < end) {
            largeNanos = Math.min(largeNanos, pass(larger));
            smallNanos = Math.min(smallNanos, pass(smaller));
        }
        return new long[] {largeNanos, smallNanos};
    }

    private long pass(List<Call> all) throws Unrecordable {
        long nanos = 0;
        for (Call call : all) {
            nanos += Math.abs(Enlarge.nanosToReturn(replays, call.inputs));
        }
        return nanos;
    }

    private static final class Growth {
        final int factor;
        final double time;

        Growth(int factor, double time) {
            this.factor = factor;
            this.time = time;
        }
    }

    private static final class Reply {
        final List<String> values = new ArrayList<>();
        final Set<String> examples = new TreeSet<>();
        final Set<String> exceptions = new TreeSet<>();
        boolean changesInputs;
        Growth growth;
    }
}
