package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Callee;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.compile.Graft;
import dev.ginrs.worker.profile.Tally;
import dev.ginrs.worker.runtime.Guard;
import dev.ginrs.worker.runtime.Instrumenter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.objectweb.asm.ClassTooLargeException;

/**
 * Runs variants of one method on its recorded calls. It drops those that end a call differently, and counts the work
 * and the allocation of the rest, which unlike time are the same in every run.
 */
public final class CountWork implements Operation {
    /** Calls beyond this much time are made only on a variant that has saved something on the quicker ones. */
    private static final long QUICK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long ALL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long SPARE_STEPS = 100;
    /** A variant in a loader of its own also initialises classes. */
    private static final long INITIALISING_STEPS = 200_000;
    /** This keeps the ratio of two tiny allocations near 1. */
    private static final long BYTES_OF_NO_ACCOUNT = 64;
    private static final Map<String, byte[]> COUNTING = new ConcurrentHashMap<>();
    /** For each file of calls, these are the calls that the original repeats faithfully, the quickest first. */
    private static final Map<String, List<Trial>> TRIALS = new HashMap<>();

    private MethodRef method;
    /** This file has the calls whose cost counts. */
    private String calls;
    private String allCalls;
    private Map<String, byte[]> original;
    private List<Program> variants;

    private final transient Watchdog watchdog = new Watchdog();
    private final transient List<Cost> costs = Collections.synchronizedList(new ArrayList<>());
    private transient List<Trial> trials;
    private transient Graft graft;
    private transient Map<String, byte[]> withCopies;
    /** This has the original and a copy of each variant that is one method's code. */
    private transient Replays shared;

    @Override
    public Reply run(Channel channel) throws Exception {
        Tally.install();
        boolean isStuck = !watchdog.supervise(() -> countAll(channel)).isPresent();
        return new Reply(new ArrayList<>(costs), isStuck);
    }

    private boolean countAll(Channel channel) throws IOException, ClassNotFoundException {
        List<Program> grafted = Lists.filter(variants, variant -> variant.methodClass != null);
        try {
            graft = new Graft(original.get(method.owner), method);
            withCopies = counting(original);
            byte[] host = graft.withCopies(Lists.map(grafted, variant -> variant.methodClass));
            withCopies.put(method.owner, counting(method.owner, host));
            reload();
            for (int i = 0; i < variants.size() && trials.stream().anyMatch(trial -> trial.counts); i++) {
                Program variant = variants.get(i);
                costs.add(variant.methodClass == null ? costAlone(variant) : costOfCopy(grafted.indexOf(variant)));
                channel.event(null);
            }
        } catch (Unrecordable | ClassTooLargeException unfit) {
            // The engine sees that costs are missing.
        }
        return true;
    }

    private void reload() throws IOException, ClassNotFoundException, Unrecordable {
        shared = new Replays(loader(withCopies), method);
        if (!TRIALS.containsKey(calls)) {
            TRIALS.put(calls, chooseTrials());
        }
        trials = TRIALS.get(calls);
        // Classes are initialised now, while no limit on steps could cut that short.
        long nanos = 0;
        for (int i = 0; i < trials.size() && nanos < QUICK_NANOS; i++) {
            nanos += trials.get(i).original.nanos;
            replay(shared, shared.callee, trials.get(i).call, Long.MAX_VALUE);
        }
    }

    private List<Trial> chooseTrials() throws IOException, ClassNotFoundException {
        Set<Snapshot> counted = new HashSet<>(Lists.map(Call.read(calls), call -> call.inputs));
        List<Trial> all = new ArrayList<>();
        for (Call call : Call.read(allCalls)) {
            replay(shared, shared.callee, call, Long.MAX_VALUE);
            Count count = replay(shared, shared.callee, call, Long.MAX_VALUE);
            if (count != null) {
                all.add(new Trial(call, counted.contains(call.inputs), count));
            }
        }
        all.sort(Comparator.comparing(trial -> trial.original.nanos));
        return all;
    }

    private Cost costAlone(Program variant) {
        try {
            Replays replays = new Replays(loader(counting(variant.classes)), method);
            return cost(replays, replays.callee, INITIALISING_STEPS, new ArrayList<>());
        } catch (Unrecordable unloadable) {
            return null;
        }
    }

    private Cost costOfCopy(int index) throws IOException, ClassNotFoundException, Unrecordable {
        List<Trial> failed = new ArrayList<>();
        Cost cost = cost(shared, new Callee(shared.loader, graft.copy(index)), SPARE_STEPS, failed);
        if (cost == null && replay(shared, shared.callee, failed.get(0).call, INITIALISING_STEPS
                + 2 * failed.get(0).original.steps) == null) {
            // This variant or an earlier one has spoilt the static state.
            reload();
            return cost(shared, new Callee(shared.loader, graft.copy(index)), SPARE_STEPS, failed);
        }
        return cost;
    }

    /** Returns null if a call ends differently, and adds its trial to {@code failed}. */
    private Cost cost(Replays replays, Callee callee, long spareSteps, List<Trial> failed) {
        Count before = new Count();
        Count after = new Count();
        for (Trial trial : trials) {
            boolean hasSaved = after.work < before.work || after.bytes < before.bytes;
            if (before.work > 0 && before.nanos + trial.original.nanos > (hasSaved ? ALL_NANOS : QUICK_NANOS)) {
                break;
            }
            // A variant may do in steps of its own what the original left to the JDK.
            long limit = trial.original.steps + trial.original.work / 2 + spareSteps;
            Count count = replay(replays, callee, trial.call, limit);
            if (count != null && trial.counts && count.bytes > trial.original.bytes) {
                // A first run also links the variant's code.
                count = replay(replays, callee, trial.call, limit);
            }
            if (count == null) {
                failed.add(trial);
                return null;
            }
            before.nanos += trial.original.nanos;
            if (trial.counts) {
                before.add(trial.original);
                after.add(count);
            }
        }
        return new Cost((double) after.work / before.work,
                (double) (after.bytes + BYTES_OF_NO_ACCOUNT) / (before.bytes + BYTES_OF_NO_ACCOUNT));
    }

    /** Returns null unless the call ends as it was recorded. */
    private Count replay(Replays replays, Callee callee, Call call, long stepLimit) {
        watchdog.begin(() -> null);
        Count count = new Count();
        long start = Meters.cpuNanos();
        try {
            Object[] inputs = replays.inputsOf(call);
            Guard.arm(stepLimit);
            long bytes = Meters.allocatedBytes();
            long work = Tally.read();
            Ending ending = Replays.invoke(callee, inputs);
            count.steps = Guard.steps();
            count.work = Tally.read() - work + count.steps;
            count.bytes = Meters.allocatedSince(bytes);
            boolean hangs = Guard.tripped();
            Guard.arm(Long.MAX_VALUE);
            return !hangs && ending.digest(inputs) == call.ending ? count : null;
        } catch (Unrecordable | RuntimeException | LinkageError | VirtualMachineError broken) {
            return null;
        } finally {
            Guard.arm(Long.MAX_VALUE);
            count.nanos = Meters.cpuNanos() - start;
            watchdog.end();
        }
    }

    private static ClassLoader loader(Map<String, byte[]> overlay) {
        Session session = Session.current();
        return session.loader(name -> overlay.containsKey(name) ? overlay.get(name)
                : session.classBytes(name) == null ? null
                : COUNTING.computeIfAbsent(name, key -> counting(name, session.classBytes(name))));
    }

    private static Map<String, byte[]> counting(Map<String, byte[]> classes) {
        Map<String, byte[]> counting = new HashMap<>(classes);
        counting.replaceAll(CountWork::counting);
        return counting;
    }

    private static byte[] counting(String name, byte[] bytes) {
        return Instrumenter.guard(Tally.addTo(name, bytes));
    }

    /** A variant is one method's code, or else whole classes. */
    private static final class Program {
        byte[] methodClass;
        Map<String, byte[]> classes;
    }

    private static final class Count {
        long steps;
        long work;
        long bytes;
        /** This includes making the inputs and reading the result. */
        long nanos;

        void add(Count other) {
            work += other.work;
            bytes += other.bytes;
        }
    }

    private static final class Trial {
        final Call call;
        final boolean counts;
        final Count original;

        Trial(Call call, boolean counts, Count original) {
            this.call = call;
            this.counts = counts;
            this.original = original;
        }
    }

    /** Each figure is a multiple of the original's. */
    private static final class Cost {
        final double work;
        final double allocation;

        Cost(double work, double allocation) {
            this.work = work;
            this.allocation = allocation;
        }
    }

    private static final class Reply {
        /** This ends early if a variant got stuck, or if no call can be counted. */
        final List<Cost> costs;
        final boolean isStuck;

        Reply(List<Cost> costs, boolean isStuck) {
            this.costs = costs;
            this.isStuck = isStuck;
        }
    }
}
