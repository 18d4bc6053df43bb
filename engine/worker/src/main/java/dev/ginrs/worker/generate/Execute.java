package dev.ginrs.worker.generate;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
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
    /** The first test of a world also loads its classes. */
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static World world;
    private static World other;
    private static int worldsAbroad;

    private List<List<World.Statement>> tests;
    /** Which of them to run, in order. */
    private int[] order;
    private int[] goals;
    /** In new copies of the classes. */
    private boolean fresh;
    private boolean observes;
    private transient volatile long deadline;

    private static final class Reply {
        final List<World.Outcome> outcomes = new ArrayList<>();
        List<Value> seeds;
        /** The test after the last outcome hangs, and this JVM with it. */
        boolean spent;
    }

    @Override
    public Reply run(Channel channel) throws InterruptedException, UnmodifiableClassException {
        Load load = Load.current();
        GlobalState state = new GlobalState();
        deadline = System.nanoTime() + FIRST_PATIENCE_NANOS;
        if (fresh || world == null) {
            World earlier = world;
            world = new World(Collections.emptyMap());
            if (load.abroad) {
                SetOrder.choose(++worldsAbroad);
                if (earlier != null) {
                    world.initialiseUnlike(earlier, worldsAbroad);
                }
            }
            other = load.variant == null ? null : new World(load.variant);
        }
        Distances.open = IntStream.of(goals).collect(BitSet::new, BitSet::set, BitSet::or);
        Distances.SEEDS.clear();
        List<World.Outcome> outcomes = Collections.synchronizedList(new ArrayList<>());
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
        reply.spent = reply.outcomes.size() < order.length;
        reply.seeds = reply.spent ? Collections.emptyList() : new ArrayList<>(Distances.SEEDS);
        state.restore();
        return reply;
    }

    private World.Outcome run(List<World.Statement> test, Load load) {
        if (other == null || !Distances.open.get(load.differenceGoal())) {
            return world.run(test, observes);
        }
        World.Outcome outcome = world.run(test, true);
        int differs = firstDifference(outcome, other.run(test, true));
        if (differs >= 0 && firstDifference(outcome, world.run(test, true)) < 0) {
            outcome.reached.add(new Object[] {load.differenceGoal(), 0.0, differs});
        }
        outcome.seen.removeIf(seen -> !observes);
        return outcome;
    }

    private static int firstDifference(World.Outcome one, World.Outcome another) {
        return IntStream.range(0, Math.min(one.length, another.length)).filter(index -> {
            World.Seen ours = one.seen.get(index);
            World.Seen theirs = another.seen.get(index);
            return !ours.varies && !(ours.agrees(theirs) && Objects.equals(ours.thrown, theirs.thrown));
        }).findFirst().orElse(-1);
    }
}
