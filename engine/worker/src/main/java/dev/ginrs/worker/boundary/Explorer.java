package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.Corpus;
import dev.ginrs.worker.behaviour.Reach;
import dev.ginrs.worker.behaviour.code.ChangedCode;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.inputs.ValueMutator;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.inputs.Dictionary;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Replays and varies scripts, in search of one on which two versions disagree. */
final class Explorer {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_RELOADS = 30;

    final Callables callables;
    final ScriptMutator mutator;
    /** These runs took changed code a way that no earlier one did. */
    final List<Corpus.Entry<Run>> frontier = new ArrayList<>();
    /** It is told of the runs that are worth keeping. */
    Listener listener = (runs, isRecorded, isNew) -> { };
    /** The frontier last grew after so many nanoseconds of varying. */
    long lastProgress;

    private final ScriptComparison comparison;
    private final Random random;
    private final Corpus<Run> corpus;
    private final Set<Integer> compared = new HashSet<>();
    private final Tokens tokens;

    Explorer(ChangedCode code, List<Evidence> evidence, ScriptComparison comparison, Random random) {
        this.comparison = comparison;
        this.random = random;
        callables = new Callables(comparison.boundary, comparison.original.side.loader);
        Set<Object> words = new LinkedHashSet<>();
        evidence.forEach(version -> words.addAll(version.allConstants()));
        Dictionary all = new Dictionary(words, random);
        tokens = new Tokens(all.words());
        Dictionary changed = new Dictionary(
                evidence.stream()
                        .flatMap(version -> version.nearConstants().stream())
                        .distinct()
                        .collect(Collectors.toList()),
                random);
        Set<Sensitivity> aims = evidence.stream()
                .flatMap(version -> version.sensitivities().stream())
                .collect(Collectors.toSet());
        ValueMutator values = new ValueMutator(callables.loader, changed, all, aims, random);
        code.testedTypes().stream()
                .map(name -> Classes.find(name, callables.loader))
                .filter(Objects::nonNull)
                .forEach(values.generator.tested::add);
        mutator = new ScriptMutator(callables, values, random);
        corpus = new Corpus<>(random);
    }

    interface Limit {
        boolean isReached(int trials, long nanos);
    }

    interface Listener {
        /** With {@code isRecorded} a test made the calls, and with {@code isNew} they took changed code a new way. */
        void learn(Run[] runs, boolean isRecorded, boolean isNew);
    }

    /** Returns how many different scripts reached the change, with the same outcome in both versions. */
    int agreements() {
        return compared.size();
    }

    boolean isOpen() {
        return comparison.counterexample == null && comparison.reloads < MOST_RELOADS;
    }

    /** It goes on after a difference, since the other recorded calls may still be needed for timing. */
    void replay(List<Script> recorded, Limit limit) {
        List<Script> seeds = Lists.filter(recorded, script -> script.steps.stream().allMatch(callables::allows));
        long start = Meters.cpuNanos();
        Script first = null;
        for (int i = 0;
                i < seeds.size() && comparison.reloads < MOST_RELOADS && !limit.isReached(i, Meters.cpuNanos() - start);
                i++) {
            trial(seeds.get(i), true);
            first = first == null ? comparison.counterexample : first;
            comparison.counterexample = null;
            comparison.seeksDifferences = first == null;
        }
        comparison.counterexample = first;
    }

    void vary(Reach reach, Limit limit) {
        long start = Meters.cpuNanos();
        long onLarge = 0;
        Set<Integer> tried = new HashSet<>();
        for (int trials = 0; isOpen() && reach != Reach.RECORDED; trials++) {
            long elapsed = Meters.cpuNanos() - start;
            if (limit.isReached(trials, elapsed)) {
                return;
            }
            Corpus.Entry<Run> parent = corpus.isEmpty() || random.nextInt(10) == 0 ? null
                    : frontier.isEmpty() || random.nextBoolean() ? corpus.pick() : Lists.pick(frontier, random);
            Script script = parent == null ? mutator.invent() : mutator.vary(parent.input, parent.comparisons);
            // Large numbers mostly make code spin, so they get only a share of the time.
            boolean isLarge = script.hasLargeNumber();
            if (script.length() > 0 && !(isLarge && onLarge > elapsed / 6) && tried.add(script.hashCode())
                    && (reach == Reach.ANY || script.steps.stream().allMatch(Recipe::isModest))) {
                int known = frontier.size();
                trial(script, false);
                lastProgress = frontier.size() > known ? elapsed : lastProgress;
                onLarge += isLarge ? Meters.cpuNanos() - start - elapsed : 0;
            }
        }
    }

    /** Says whether the versions agree on a script. */
    boolean trial(Script script, boolean isRecorded) {
        long idle = System.nanoTime() - Meters.cpuNanos();
        Run[] runs = comparison.counterexample != null ? null : comparison.compare(script, mutator::observers);
        // A script that waits until it is interrupted, as on a pipe, would pass that on to all that are made of it.
        if (runs == null || System.nanoTime() - Meters.cpuNanos() - idle > SECOND) {
            return false;
        }
        boolean reachesChange = runs[0].reachesChange() || runs[1].reachesChange();
        boolean isNew = runs[0].seen.trace.witness() | runs[1].seen.trace.witness();
        if (reachesChange) {
            if (runs[0].showsChange() || runs[1].showsChange()) {
                compared.add(script.hashCode());
            }
            for (int i = 0; i < runs[0].steps.size(); i++) {
                runs[0].steps.get(i).reachesChange |= runs[1].steps.get(i).reachesChange;
            }
            Corpus.Entry<Run> kept = corpus.offer(runs[0], script.size(), runs[0].seen, runs[1].seen, isNew);
            if (isNew) {
                frontier.add(kept);
            }
            if (isRecorded) {
                tokens.learn(script);
            }
            if (kept != null || isRecorded) {
                listener.learn(runs, isRecorded, isNew);
            }
        }
        if (isRecorded || isNew || random.nextInt(32) == 0) {
            mutator.learn(runs[0]);
        }
        // The corpus may keep the run, and the traces are large.
        runs[0].seen = null;
        return true;
    }
}
