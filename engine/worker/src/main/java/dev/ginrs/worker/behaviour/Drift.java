package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.inputs.Input;
import dev.ginrs.worker.behaviour.inputs.Mutator;
import dev.ginrs.worker.behaviour.inputs.Seed;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Dictionary;
import dev.ginrs.worker.runtime.Effects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Counts how often a variant that is meant to differ does so, on inputs near the recorded calls. The inputs follow from
 * the original and the seed, so that variants can be ranked by their counts.
 */
public final class Drift implements Operation {
    private static final int MOST_SEEDS = 32;
    private static final int DRAWS_PER_INPUT = 5;
    private static final long MOST_NANOS_PER_INPUT = TimeUnit.MILLISECONDS.toNanos(4);
    /** Once so many differences were real and none was chance, further ones are believed. */
    private static final int CONFIRMATIONS = 2;

    private Change change;
    private MethodRef target;
    private String calls;
    private long seed;
    private int inputs;

    private final transient Counts counts = new Counts();
    private transient boolean variesByChance;

    private static final class Counts {
        int compared;
        int changed;
        int broken;
        String example;
        boolean needsRestart;
    }

    @Override
    public Counts run(Channel channel) throws Exception {
        Watchdog watchdog = new Watchdog();
        boolean stuck = !watchdog.supervise(() -> count(watchdog)).isPresent();
        if (stuck && watchdog.conclusion() != null) {
            counts.compared++;
            counts.changed++;
            counts.broken++;
        }
        counts.needsRestart = stuck || Effects.takeWrite();
        return counts;
    }

    private Counts count(Watchdog watchdog) throws IOException, ClassNotFoundException {
        List<Evidence> evidence = change.evidence(target);
        try {
            if (evidence != null) {
                explore(new Comparison(change, target, evidence, watchdog), evidence.get(0));
            }
        } catch (Unrecordable uncallable) {
            // The counts say that nothing more was compared.
        }
        return counts;
    }

    private void explore(Comparison comparison, Evidence original)
            throws Unrecordable, IOException, ClassNotFoundException {
        Random random = new Random(seed);
        Dictionary words = new Dictionary(original.allConstants(), random);
        Mutator mutator = new Mutator(comparison.original, words, words, Collections.emptySet(),
                Collections.emptyList(), random);
        List<Input> parents = seeds(comparison, random);
        parents.forEach(mutator::learn);
        Set<Input> tried = new HashSet<>(parents);
        long deadline = Meters.cpuNanos() + inputs * MOST_NANOS_PER_INPUT;
        for (int draw = 0; draw < DRAWS_PER_INPUT * inputs && !parents.isEmpty(); draw++) {
            // The lower of two draws favours the recorded calls and their nearest kin.
            Input parent = parents.get(Math.min(random.nextInt(parents.size()), random.nextInt(parents.size())));
            Input input = mutator.vary(parent, Collections.emptyList());
            if (input.isModest() && input.isUnset() && !input.isUnusual()
                    && tried.add(input) && compare(comparison, input)) {
                parents.add(input);
            }
            if (counts.compared >= inputs || Meters.cpuNanos() > deadline) {
                return;
            }
        }
    }

    private List<Input> seeds(Comparison comparison, Random random) throws IOException, ClassNotFoundException {
        List<Call> recorded = Call.read(calls);
        Collections.shuffle(recorded, random);
        Snapshotter snapshotter = new Snapshotter(comparison.original.loader);
        List<Input> seeds = new ArrayList<>();
        for (Call call : recorded.subList(0, Math.min(recorded.size(), MOST_SEEDS))) {
            try {
                seeds.add(new Seed(call, comparison.original, snapshotter).open);
            } catch (Unrecordable unrepeatable) {
                // Other calls may serve.
            }
        }
        return seeds;
    }

    /** Returns false if the original does not return, which shows that the input is unlike those of passing tests. */
    private boolean compare(Comparison comparison, Input input) throws Unrecordable {
        Comparison.Pair pair = comparison.run(input);
        if (!pair.original.returns()) {
            return false;
        }
        if (pair.isObservable() && (variesByChance || counts.changed < CONFIRMATIONS)) {
            pair = comparison.confirm(pair);
            variesByChance |= !pair.isObservable();
        }
        counts.compared++;
        if (pair.isObservable()) {
            counts.changed++;
            counts.broken += pair.variant.returns() ? 0 : 1;
            counts.example = counts.example != null ? counts.example : comparison.text(input);
        }
        return true;
    }
}
