package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Unrecordable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Keeps the recorded calls that the original replays faithfully, and deals them to the search and the confirmation. */
public final class Vet implements Operation {
    private static final long BUDGET_NANOS = TimeUnit.SECONDS.toNanos(2);
    /** The slowest calls are not timed if a cold pass over all of them takes longer than this. */
    private static final long PASS_NANOS = TimeUnit.MILLISECONDS.toNanos(60);
    private static final long TELLING_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SLOWEST_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final int FEWEST_TO_HOLD_BACK = 8;

    private MethodRef method;
    private String calls;

    @Override
    public Reply run(Channel channel) throws IOException, ClassNotFoundException {
        Reply reply = new Reply();
        Map<Call, Long> nanos = faithful(Call.read(calls), channel, reply);
        reply.all = Call.encode(new ArrayList<>(nanos.keySet()));
        reply.count = nanos.size();

        List<Call> timed = Lists.filter(nanos.keySet(), call -> !call.threw);
        reply.throwing = nanos.size() - timed.size();
        if (timed.isEmpty()) {
            timed.addAll(nanos.keySet());
        }
        long total = timed.stream().mapToLong(nanos::get).sum();
        long slowest = 0;
        while (!timed.isEmpty()) {
            Call call = Collections.max(timed, Comparator.comparing(nanos::get));
            slowest = nanos.get(call);
            // Tiny calls alone would hide a cost that grows with the input.
            boolean isNeeded = total - slowest < TELLING_NANOS && slowest < SLOWEST_NANOS;
            if (total <= PASS_NANOS || timed.size() == 1 || isNeeded) {
                break;
            }
            timed.remove(call);
            total -= slowest;
        }
        // A half that lacked the one large call would say little about it.
        reply.shared = timed.size() < FEWEST_TO_HOLD_BACK || slowest > TELLING_NANOS && 2 * slowest > total;
        List<Call> search = new ArrayList<>();
        List<Call> held = new ArrayList<>();
        for (int i = 0; i < timed.size(); i++) {
            // Thue-Morse order, since tests often alternate between two kinds of input.
            boolean holdBack = Integer.bitCount(i) % 2 == 0;
            if (holdBack || reply.shared) {
                held.add(timed.get(i));
            }
            if (!holdBack || reply.shared) {
                search.add(timed.get(i));
            }
        }
        reply.search = Call.encode(search);
        reply.held = Call.encode(held);
        reply.heldBack = held.size();
        return reply;
    }

    /** Each call runs twice, since one that depends on static state may end well only the first time. */
    private Map<Call, Long> faithful(List<Call> recorded, Channel channel, Reply reply) {
        Map<Call, Long> nanos = new LinkedHashMap<>();
        try {
            Replays replays = new Replays(Session.current().plainLoader(Collections.emptyMap()), method);
            long spent = 0;
            for (int i = 0; i < recorded.size() && spent < BUDGET_NANOS; i++) {
                Call call = recorded.get(i);
                try {
                    long fastest = Math.min(replay(replays, call), replay(replays, call));
                    nanos.put(call, fastest);
                    spent += 2 * fastest;
                } catch (Unrecordable e) {
                    reply.refusal = e.getMessage();
                }
                channel.event(null);
            }
        } catch (Unrecordable e) {
            reply.refusal = e.getMessage();
        }
        return nanos;
    }

    private static long replay(Replays replays, Call call) throws Unrecordable {
        Object[] inputs = replays.inputsOf(call);
        long start = System.nanoTime();
        Ending ending = replays.invoke(inputs);
        long nanos = System.nanoTime() - start;
        try {
            if (ending.digest(inputs) == call.ending) {
                return nanos;
            }
        } catch (RuntimeException | LinkageError e) {
            throw new Unrecordable("its result cannot be read", e);
        }
        throw new Unrecordable("it ends differently when replayed, so it depends on more than its inputs");
    }

    private static final class Reply {
        byte[] all;
        byte[] search;
        byte[] held;
        int count;
        int throwing;
        int heldBack;
        boolean shared;
        String refusal;
    }
}
