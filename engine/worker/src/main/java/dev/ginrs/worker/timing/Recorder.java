package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps a sample of the outermost calls of one method, in which each test has an equal share. */
final class Recorder implements CallHooks.Observer {
    private static final int MAX_CALLS = 128;
    /** Of a test's calls these first ones are all taken, and then ever fewer. */
    private static final int FIRST_CALLS = 32;
    /** Bounds the time spent on snapshots, by a count that is the same on every machine. */
    private static final long BYTES_A_TEST = 2 << 20;
    /** Each time that snapshots have taken this much more, a smaller part of the tests gives calls. */
    private static final long BYTES_BEFORE_THINNING = 4 << 20;
    private static final long BYTES_A_REFUSAL = BYTES_A_TEST / 4;

    private final Supplier<Snapshotter> snapshotter;
    private final Supplier<String> runningTest;
    private final long maxBytes;
    private final ThreadLocal<Entry> entries = ThreadLocal.withInitial(Entry::new);
    private final Map<String, Share> shares = new LinkedHashMap<>();
    private final Set<Snapshot> kept = new HashSet<>();
    private final Random random = new Random(0);
    private long bytes;
    private long taken;
    private String refusal;

    Recorder(Supplier<Snapshotter> snapshotter, Supplier<String> runningTest, long maxBytes) {
        this.snapshotter = snapshotter;
        this.runningTest = runningTest;
        this.maxBytes = maxBytes;
    }

    @Override
    public boolean wantsValues() {
        return true;
    }

    @Override
    public void enter(Object[] inputs) {
        Entry entry = entries.get();
        String test = runningTest.get();
        // A constructor whose super(...) throws never reports its end, so each test starts afresh.
        if (!test.equals(entry.test)) {
            entry.test = test;
            entry.depth = 0;
        }
        if (entry.depth++ == 0) {
            entry.inputs = inputs;
            entry.before = sample(test, inputs);
        }
    }

    @Override
    public void exit(Object value, Throwable thrown) {
        Entry entry = entries.get();
        if (--entry.depth == 0 && entry.before != null && !(thrown instanceof VirtualMachineError)) {
            try {
                long ending = new Ending(value, thrown).digest(entry.inputs);
                keep(new Call(entry.before, entry.test, thrown != null, ending));
            } catch (RuntimeException | LinkageError unreadable) {
                refuse("its result cannot be read (" + unreadable + ")");
            }
        }
    }

    synchronized boolean wasCalled() {
        return !shares.isEmpty();
    }

    synchronized List<String> callers() {
        return new ArrayList<>(shares.keySet());
    }

    /** Returns why the first call that could not be recorded was not. */
    synchronized String refusal() {
        return refusal;
    }

    /** Returns the calls in the order in which they were made. */
    synchronized List<Call> calls() {
        List<Call> calls = new ArrayList<>();
        shares.values().forEach(share -> calls.addAll(share.calls));
        return calls;
    }

    private synchronized Snapshot sample(String test, Object[] inputs) {
        Share share = shares.computeIfAbsent(test, key -> new Share());
        long thinning = taken / BYTES_BEFORE_THINNING;
        if (thinning > 0 && (share.seen > 0 || shares.size() % (thinning * thinning) != 0)) {
            share.seen++;
            return null;
        }
        if (++share.seen < share.next || share.bytes >= BYTES_A_TEST) {
            return null;
        }
        share.next = share.seen + 1 + (share.seen < FIRST_CALLS ? 0 : share.seen / 10);
        try {
            Snapshot snapshot = snapshotter.get().take(inputs);
            share.bytes += snapshot.bytes();
            taken += snapshot.bytes();
            return kept.contains(snapshot) ? null : snapshot;
        } catch (Unrecordable e) {
            refuse(e.getMessage());
            share.bytes += BYTES_A_REFUSAL;
            taken += BYTES_A_REFUSAL / 16;
            return null;
        }
    }

    private synchronized void refuse(String reason) {
        refusal = refusal == null ? reason : refusal;
    }

    private synchronized void keep(Call call) {
        if (!kept.add(call.inputs)) {
            return;
        }
        shares.get(call.test).calls.add(call);
        bytes += call.inputs.bytes();
        while (kept.size() > MAX_CALLS) {
            List<Share> candidates = new ArrayList<>(shares.values());
            Collections.shuffle(candidates, random);
            List<Call> fullest = Collections.max(candidates, Comparator.comparing(share -> share.calls.size())).calls;
            drop(fullest.get(random.nextInt(fullest.size())));
        }
        while (bytes > maxBytes && kept.size() > 1) {
            drop(Collections.max(calls(), Comparator.comparing(largest -> largest.inputs.bytes())));
        }
    }

    private void drop(Call call) {
        shares.get(call.test).calls.remove(call);
        kept.remove(call.inputs);
        bytes -= call.inputs.bytes();
    }

    /** This is the outermost call under way on one thread. */
    private static final class Entry {
        String test;
        int depth;
        Object[] inputs;
        Snapshot before;
    }

    private static final class Share {
        final List<Call> calls = new ArrayList<>();
        long seen;
        long next;
        long bytes;
    }
}
