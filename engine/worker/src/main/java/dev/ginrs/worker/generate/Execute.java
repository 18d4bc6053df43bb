package dev.ginrs.worker.generate;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.generate.ProjectCopy.Outcome;
import dev.ginrs.worker.generate.ProjectCopy.Statement;
import dev.ginrs.worker.runtime.GlobalState;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Runs tests one after another, and stops at one that does not end. */
public final class Execute implements Operation {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);
    /** The first test of a copy also loads its classes. */
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static ProjectCopy copy;
    private static ProjectCopy other;
    private static int copiesElsewhere;

    private List<List<Statement>> tests;
    /** This says which of them to run, in order. */
    private int[] order;
    private int[] goals;
    /** The tests get new copies of the classes. */
    private boolean fresh;
    private boolean observes;
    private transient volatile long deadline;

    private static final class Reply {
        final List<Outcome> outcomes = new ArrayList<>();
        List<TestValue> seeds;
        /** The test after the last outcome hangs, and this JVM with it. */
        boolean needsRestart;
    }

    @Override
    public Reply run(Channel channel) throws InterruptedException, UnmodifiableClassException {
        Load load = Load.current();
        GlobalState state = new GlobalState();
        deadline = System.nanoTime() + FIRST_PATIENCE_NANOS;
        if (fresh || copy == null) {
            ProjectCopy earlier = copy;
            copy = new ProjectCopy(Collections.emptyMap());
            if (load.onOtherMachine) {
                SetOrder.choose(++copiesElsewhere);
                if (earlier != null) {
                    copy.initialiseUnlike(earlier, copiesElsewhere);
                }
            }
            other = load.variant == null ? null : new ProjectCopy(load.variant);
        }
        Distances.open = IntStream.of(goals).collect(BitSet::new, BitSet::set, BitSet::or);
        Distances.SEEDS.clear();
        List<Outcome> outcomes = Collections.synchronizedList(new ArrayList<>());
        Thread thread = new Thread(() -> IntStream.of(order).forEach(index -> {
            outcomes.add(run(tests.get(index), load));
            deadline = System.nanoTime() + PATIENCE_NANOS;
        }), "main");
        thread.start();
        while (thread.isAlive() && System.nanoTime() < deadline) {
            thread.join(100);
        }
        Reply reply = new Reply();
        reply.outcomes.addAll(outcomes);
        reply.needsRestart = reply.outcomes.size() < order.length;
        reply.seeds = reply.needsRestart ? Collections.emptyList() : new ArrayList<>(Distances.SEEDS);
        state.restore();
        return reply;
    }

    private Outcome run(List<Statement> test, Load load) {
        if (other == null || !Distances.open.get(load.differenceGoal())) {
            return copy.run(test, observes);
        }
        Outcome outcome = copy.run(test, true);
        int differs = firstDifference(outcome, other.run(test, true));
        if (differs >= 0 && firstDifference(outcome, copy.run(test, true)) < 0) {
            outcome.reached.add(new Object[] {load.differenceGoal(), 0.0, differs});
        }
        outcome.seen.removeIf(seen -> !observes);
        return outcome;
    }

    private static int firstDifference(Outcome one, Outcome another) {
        return IntStream.range(0, Math.min(one.length, another.length)).filter(index -> {
            ProjectCopy.Observation ours = one.seen.get(index);
            ProjectCopy.Observation theirs = another.seen.get(index);
            return !ours.varies && !(ours.agrees(theirs) && Objects.equals(ours.thrown, theirs.thrown));
        }).findFirst().orElse(-1);
    }
}
