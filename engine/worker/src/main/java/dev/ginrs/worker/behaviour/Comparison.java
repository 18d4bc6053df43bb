package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Identity;
import dev.ginrs.worker.behaviour.inputs.Input;
import dev.ginrs.worker.behaviour.run.Observation;
import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Runs both versions on one input, and tells a real difference from chance. */
final class Comparison {
    private static final long RECORDED_STEPS = 500_000_000;
    private static final long LEAST_STEPS = 200_000;
    private static final long STEP_FACTOR = 20;
    /**
     * These are the steps that a variant gets on top of its multiple: while shrinking, at first, and before it is
     * condemned.
     */
    private static final long SHRINKING_STEPS = 20_000;
    private static final long SPARE_STEPS = 2_000_000;
    private static final long CONFIRMING_STEPS = 20_000_000;
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final int REPEATS = 10;
    private static final int CONTROLS = 3;
    private static final Pattern MISUSE =
            Pattern.compile("throws (NullPointer|ClassCast|ConcurrentModification)Exception");

    final Side original;
    final MethodRef target;

    private Side variant;
    private final List<Side> controls = new ArrayList<>();
    private final Change change;
    private final List<Evidence> evidence;
    private final boolean byIdentity;
    private final Watchdog watchdog;
    private long stepLimit = LEAST_STEPS;

    Comparison(Change change, MethodRef target, List<Evidence> evidence, Watchdog watchdog) throws Unrecordable {
        this.change = change;
        this.target = target;
        this.evidence = evidence;
        byIdentity = Identity.matters(evidence.get(0).body, evidence.get(1).body);
        this.watchdog = watchdog;
        watchdog.begin(() -> null);
        original = newOriginal();
        reloadVariant();
    }

    /** In a new loader, the variant's enum constants and classes have other hashes. */
    void reloadVariant() throws Unrecordable {
        watchdog.begin(() -> null);
        variant = new Side(change.variant(), change.original(), evidence.get(1), target, byIdentity);
        watchdog.end();
    }

    Pair run(Input input) {
        return run(input, original, SPARE_STEPS);
    }

    /** Gives up on the variant sooner. */
    Pair runBriefly(Input input) {
        return run(input, original, SHRINKING_STEPS);
    }

    /**
     * Runs an input again and again, the original also in new loaders, where identity hashes differ. Gives a pair whose
     * differences are those that showed every time, in facets where the original never varied.
     */
    Pair confirm(Pair first) throws Unrecordable {
        while (controls.size() < CONTROLS) {
            controls.add(newOriginal());
        }
        Set<String> steady = new LinkedHashSet<>(first.differences);
        int repeats = first.variant.failure == null ? REPEATS : 1;
        long spareSteps = CONFIRMING_STEPS
                + (first.variant.failure == null ? 0 : runBriefly(first.input).original.stepsInItsTime());
        for (int i = 0; i < repeats && !steady.isEmpty(); i++) {
            // Lets a clock that counts milliseconds move on.
            LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(300));
            Pair again = run(first.input, controls.get(i % CONTROLS), spareSteps);
            if (first.variant.failure != null) {
                return again;
            }
            steady.retainAll(again.differences);
            steady.removeAll(again.original.differences(first.original));
        }
        return new Pair(first.input, first.original, first.variant, steady);
    }

    Conclusion differs(Pair pair) {
        String facet = pair.firstDifference();
        // Where several methods change, the state that the tests left may mean something else to the variant.
        boolean isVisible = !isInternal()
                && !pair.original.privateFacets.contains(facet)
                && !pair.variant.privateFacets.contains(facet)
                && (change.edited.size() == 1 || !pair.input.holdsRecordedObjects());
        return differs(pair.input, pair.original.tell(facet, pair.variant), pair.variant.tell(facet, pair.original))
                .finalIf(isVisible);
    }

    String text(Input input) {
        return input.text(original.callee.executable());
    }

    /** Only the project calls such a method, and perhaps never with what was made up for it. */
    boolean isInternal() {
        return (original.callee.executable().getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0;
    }

    private Conclusion differs(Input input, String before, String after) {
        return Conclusion.differs(text(input), before, after, isInternal() && !input.isRecorded());
    }

    private Pair run(Input input, Side reference, long spareSteps) {
        boolean recorded = input.isRecorded();
        // A new loader still has to run static initialisers.
        long limit = recorded || reference != original ? RECORDED_STEPS : stepLimit;
        try {
            long start = System.nanoTime();
            watchdog.begin(() -> null);
            Observation before = reference.run(input, limit, !recorded);
            if (before.failure != null) {
                return new Pair(input, before, null, Collections.emptySet());
            }
            boolean brief = System.nanoTime() - start < BRIEF_NANOS;
            // With many spare steps, the probes alone may take it past the watchdog's limit.
            watchdog.begin(() -> spareSteps >= 2 * CONFIRMING_STEPS
                    ? Conclusion.unchecked("the variant does not end in the time that the original takes, on "
                            + text(input)).finalIf(true)
                    : brief ? differs(input, before.tell(Observation.ENDING, null), "does not end") : null);
            Observation after = variant.run(input, before.steps * STEP_FACTOR + spareSteps, false);
            if (recorded) {
                stepLimit = Math.max(stepLimit, before.steps * STEP_FACTOR);
            }
            return new Pair(input, before, after, before.differences(after));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        } finally {
            watchdog.end();
        }
    }

    private Side newOriginal() throws Unrecordable {
        return new Side(change.original(), change.variant(), evidence.get(0), target, byIdentity);
    }

    static final class Pair {
        final Input input;
        final Observation original;
        /** This is null if the original gave nothing to compare with. */
        final Observation variant;
        final Set<String> differences;

        Pair(Input input, Observation original, Observation variant, Set<String> differences) {
            this.input = input;
            this.original = original;
            this.variant = variant;
            this.differences = differences;
        }

        /**
         * Whether the original trips over the rules of a made-up object: a collection that refuses null or keys of
         * another class, or that changes when it is read. No working program passes it that.
         */
        boolean isMisuse() {
            return input.isUnusual() && MISUSE.matcher(original.tell(Observation.ENDING, variant)).lookingAt();
        }

        /** Returns the facet that a report tells of. */
        String firstDifference() {
            return differences.iterator().next();
        }

        /** Says whether a caller could tell the versions apart. A mock can answer only the original's calls. */
        boolean isObservable() {
            return differences.stream().anyMatch(facet -> !facet.equals(Observation.EFFECTS))
                    && (variant.failure == null || variant.misbehaved)
                    && original.trace.mockCalls.equals(variant.trace.mockCalls);
        }
    }
}
