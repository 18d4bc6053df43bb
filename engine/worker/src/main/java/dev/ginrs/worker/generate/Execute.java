package dev.ginrs.worker.generate;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.generate.ProjectCopy.Observation;
import dev.ginrs.worker.generate.ProjectCopy.Outcome;
import dev.ginrs.worker.generate.ProjectCopy.Statement;
import dev.ginrs.worker.runtime.GlobalState;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs tests one after another, and stops at one that does not end. */
public final class Execute implements Operation {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);
    /** The first test of a copy also loads its classes. */
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** This is the distance of a mutant that changes a value or a path, and fails no assertion. */
    private static final double INFECTED = 1;
    private static ProjectCopy copy;
    /** The variant or the mutants run in this, so that they cannot spoil the statics of the original. */
    private static ProjectCopy other;
    private static int copiesElsewhere;

    private List<List<Statement>> tests;
    /** This says which of them to run, in order. */
    private int[] order;
    private int[] goals;
    /** The tests get new copies of the classes. */
    private boolean fresh;
    private boolean observes;
    /** A test that misses one mutant is of no use, so the others need not run. */
    private boolean needsAll;
    private transient volatile long deadline;

    private static final class Reply {
        final List<Outcome> outcomes = new ArrayList<>();
        List<TestValue> seeds;
        /** The test after the last outcome hangs, and this JVM with it. */
        boolean needsRestart;
        /** It hangs only with this mutant. */
        Integer hangingMutant;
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
            other = new ProjectCopy(load.variant == null ? Collections.emptyMap() : load.variant);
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
        reply.hangingMutant = reply.needsRestart && Mutants.active != Mutants.NONE ? Mutants.active : null;
        state.restore();
        return reply;
    }

    private Outcome run(List<Statement> test, Load load) {
        boolean seeksDifference = Distances.open.get(load.differenceGoal());
        Arrays.fill(Mutants.infected, false);
        Outcome outcome = copy.run(test, observes || seeksDifference || Distances.open.intersects(load.mutants));
        List<Statement> sound = test.subList(0, outcome.length);
        int[] asked = IntStream.of(goals).filter(load.mutants::get).toArray();
        int[] mutants = IntStream.of(asked).filter(mutant -> Mutants.infected[mutant]).toArray();
        if (seeksDifference) {
            OptionalInt differs = Assertions.failing(outcome.seen, other.replay(sound)).findFirst();
            if (differs.isPresent() && Assertions.failing(outcome.seen, copy.replay(sound)).count() == 0) {
                outcome.reached.add(new Object[] {load.differenceGoal(), 0.0, differs.getAsInt()});
            }
        } else if (mutants.length > 0 && !sound.isEmpty() && (!needsAll || mutants.length == asked.length)) {
            runMutants(mutants, sound, outcome);
        }
        outcome.seen.removeIf(seen -> !observes);
        return outcome;
    }

    /** A first run without a mutant initialises classes, and shows which values differ anyway. */
    private void runMutants(int[] mutants, List<Statement> test, Outcome outcome) {
        deadline = System.nanoTime() + FIRST_PATIENCE_NANOS;
        List<Observation> control = other.replay(test);
        Set<Integer> unsteady = Assertions.failing(outcome.seen, control).boxed().collect(Collectors.toSet());
        int length = (int) control.stream().filter(seen -> !seen.varies).count();
        for (int mutant : mutants) {
            deadline = System.nanoTime() + PATIENCE_NANOS;
            Mutants.active = mutant;
            List<Observation> seen = other.replay(test.subList(0, length));
            Mutants.active = Mutants.NONE;
            int fails = Assertions.failing(outcome.seen, seen).filter(at -> !unsteady.contains(at)).findFirst()
                    .orElse(seen.size());
            boolean isKilled = fails < length;
            outcome.reached.add(new Object[] {mutant, isKilled ? 0 : INFECTED, isKilled ? fails : test.size() - 1});
            if (needsAll && !isKilled) {
                return;
            }
        }
    }
}
