package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.Comparison.Pair;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.behaviour.inputs.Input;
import dev.ginrs.worker.behaviour.inputs.Mutator;
import dev.ginrs.worker.behaviour.inputs.Seed;
import dev.ginrs.worker.behaviour.inputs.Shrinker;
import dev.ginrs.worker.behaviour.run.Observation;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Dictionary;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Looks for an input on which the versions differ, and gathers the evidence that there is none. */
final class Exploration {
    /** For each method, these inputs exposed earlier variants, so they are tried first. The newest leads. */
    private static final Map<String, Deque<Input>> EXPOSING = new HashMap<>();
    private static final int MOST_REMEMBERED = 64;

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int PROVED_TRIALS = 5_000;
    private static final int TRIALS = 30_000;
    private static final int LEAST_TRIALS = 2_000;
    private static final int LEAST_INPUTS = 100;
    private static final int MOST_DOUBTS = 20;
    private static final int INVENTIONS = 1_000;
    private static final int RELOADS = 6;
    private static final int TRIALS_A_RELOAD = 50;

    private final Comparison comparison;
    private final List<Evidence> evidence;
    private final boolean proved;
    private final Random random;
    private final Corpus<Input> corpus;
    private final Deque<Input> exposing;
    private final Set<Integer> tried = new HashSet<>();
    private final Set<Integer> compared = new HashSet<>();
    private long start = Meters.cpuNanos();
    private int trials;
    private int doubts;
    /** Stands in the way of any conclusion but a difference. */
    private String objection;
    /** Stands in the way unless the edit is proved. */
    private String doubt;
    private String firstFailure = "no call of the method could be recorded";
    /** No recorded call could be compared, so that every input is made up. */
    private boolean invented;
    private boolean returned;
    private boolean usesMock;
    /** The boundary drops such inputs, and so must not overturn what they showed here. */
    private boolean callsMockOtherwise;

    /** An edit with an {@code objection} is still run, since a difference tells more. */
    Exploration(Comparison comparison, List<Evidence> evidence, boolean proved, String objection, Random random) {
        this.objection = objection;
        this.comparison = comparison;
        this.evidence = evidence;
        this.proved = proved;
        this.random = random;
        corpus = new Corpus<>(random);
        MethodRef target = comparison.target;
        exposing = EXPOSING.computeIfAbsent(target.owner + target.name + target.descriptor, key -> new ArrayDeque<>());
    }

    /** Returns null if no difference was found. */
    Conclusion run(List<Call> calls, Reach reach) throws Unrecordable {
        Set<Sensitivity> aims = EnumSet.noneOf(Sensitivity.class);
        evidence.forEach(version -> aims.addAll(version.sensitivities()));
        Mutator mutator = new Mutator(comparison.original, dictionary(Evidence::changedConstants),
                dictionary(Evidence::allConstants), aims, Mutator.setters(comparison.original, evidence.get(0)),
                random);
        Pair found = replay(calls, mutator);
        invented = found == null && corpus.isEmpty();
        if (invented && reach != Reach.RECORDED) {
            found = invent(mutator, reach);
        }
        for (Iterator<Input> earlier = exposing.iterator(); found == null && earlier.hasNext(); ) {
            found = trial(earlier.next(), true);
        }
        start = Meters.cpuNanos();
        while (found == null && reach != Reach.RECORDED && !corpus.isEmpty() && !isEnough()) {
            Corpus.Entry<Input> parent = corpus.pick();
            Input input = mutator.vary(parent.input, parent.comparisons);
            trials++;
            if (tried.add(input.hashCode()) && (reach == Reach.ANY || input.isModest())) {
                found = trial(input, false);
            }
        }
        if (found == null && !proved && objection == null && !corpus.isEmpty() && aims.contains(Sensitivity.HASHING)) {
            found = reload();
        }
        return found == null ? null : comparison.differs(shrink(found));
    }

    /** Weighs the evidence once the search has found no difference. */
    Conclusion conclusion() {
        if (objection != null) {
            return Conclusion.unchecked(objection).finalIf(callsMockOtherwise);
        } else if (compared.isEmpty() || invented && !(returned && evidence.stream().allMatch(Evidence::wasReached))) {
            return Conclusion.unchecked(doubt != null ? doubt
                    : firstFailure + ", and no made-up call ran the changed code to the end");
        } else if (proved) {
            return Conclusion.same(compared.size(), true);
        } else if (doubt != null) {
            return Conclusion.unchecked(doubt);
        } else if (trials < LEAST_TRIALS) {
            return Conclusion.unchecked(
                    "the method is too slow for more than " + compared.size() + " inputs to be tried");
        } else if (missing().isPresent() && usesMock) {
            return Conclusion.unchecked("the method calls a mock, whose fixed answers are too little evidence."
                    + " A test with a real collaborator would settle this");
        } else if (missing().isPresent()) {
            // Direct calls cannot vary what lies inside an object, such as a parser's text. Calls at the boundary can.
            Conclusion open = Conclusion.unchecked(missing().get());
            open.goals.addAll(invented ? Collections.emptyList() : Evidence.openGoals(evidence));
            return open.finalIf(!open.goals.isEmpty() && open.goals.stream().noneMatch(goal -> goal.isWay));
        }
        return compared.size() >= LEAST_INPUTS ? Conclusion.same(compared.size(), false)
                : Conclusion.unchecked("too few different inputs could be compared: " + compared.size());
    }

    private Pair replay(List<Call> calls, Mutator mutator) throws Unrecordable {
        Snapshotter snapshotter = new Snapshotter(comparison.original.loader);
        Collections.shuffle(calls, random);
        for (int i = 0; i < calls.size() && (i == 0 || elapsed() < 2 * SECOND); i++) {
            Seed seed;
            try {
                seed = new Seed(calls.get(i), comparison.original, snapshotter);
            } catch (Unrecordable e) {
                firstFailure = "a recorded call cannot be made again: " + e.getMessage();
                continue;
            }
            mutator.learn(seed.open);
            Pair exact = trial(seed.exact, false);
            if (exact != null && comparison.isInternal()) {
                return exact;
            }
            Pair open = trial(seed.open, true);
            if (open != null || exact != null) {
                return open != null ? open : exact;
            }
        }
        return null;
    }

    /** Starts from calls that are built with constructors, factories and constants alone. */
    private Pair invent(Mutator mutator, Reach reach) throws Unrecordable {
        Pair found = null;
        start = Meters.cpuNanos();
        for (int i = 0; found == null && i < INVENTIONS && elapsed() < SECOND && doubts < MOST_DOUBTS; i++) {
            Input input = mutator.invent();
            if (input != null && (reach == Reach.ANY || input.isModest()) && tried.add(input.hashCode())) {
                found = trial(input, corpus.isEmpty());
            }
        }
        return found;
    }

    /** A table of keys that hash by identity may have the original's order by chance, but not in every loader. */
    private Pair reload() throws Unrecordable {
        Pair found = null;
        start = Meters.cpuNanos();
        for (int i = 0; found == null && i < RELOADS * TRIALS_A_RELOAD && elapsed() < SECOND; i++) {
            if (i % TRIALS_A_RELOAD == 0) {
                comparison.reloadVariant();
            }
            found = trial(corpus.pick().input, false);
        }
        return found;
    }

    /** Gives the pair if it surely differs. */
    private Pair trial(Input input, boolean keep) throws Unrecordable {
        Pair pair = comparison.run(input);
        if (pair.variant == null) {
            firstFailure = input.isRecorded() ? "on the recorded calls, the original " + pair.original.failure
                    : firstFailure;
            return null;
        }
        if (!pair.differences.isEmpty()) {
            return pair.isMisuse() ? null : examine(pair);
        }
        if (pair.original.opaque != null && doubt == null) {
            doubt = "the method leaves behind an object whose behaviour cannot be compared: " + pair.original.opaque;
        }
        usesMock |= !pair.original.trace.mockCalls.isEmpty();
        returned |= pair.original.returns();
        pair.original.trace.witness();
        pair.variant.trace.witness();
        // A recorded call is counted, and varied, in its open form.
        if (!input.isRecorded() || keep) {
            compared.add(input.hashCode());
            offer(pair, keep);
        }
        return null;
    }

    private Pair examine(Pair pair) throws Unrecordable {
        if (!pair.isObservable() && objection != null) {
            if (pair.variant.failure == null) {
                offer(pair, false);
            }
            return null;
        }
        Pair sure = comparison.confirm(pair);
        if (sure.isObservable()) {
            return sure;
        }
        String call = comparison.text(pair.input);
        String facet = pair.firstDifference();
        if (!sure.differences.isEmpty()) {
            facet = sure.differences.contains(Observation.EFFECTS) ? Observation.EFFECTS : sure.firstDifference();
            objection = objection != null ? objection : "the original " + sure.original.tell(facet, sure.variant)
                    + ", and the variant " + sure.variant.tell(facet, sure.original) + ", on " + call;
            callsMockOtherwise |= sure.variant != null && sure.variant.failure == null
                    && !sure.original.trace.mockCalls.equals(sure.variant.trace.mockCalls);
            offer(sure, true);
        } else if (pair.variant.failure == null && !pair.input.isUnusual()) {
            // An unusual object may bring its own chance, such as the order of an identity map.
            doubts++;
            doubt = "what the method does varies from run to run: it once " + pair.original.tell(facet, pair.variant)
                    + ", on " + call;
            offer(pair, corpus.isEmpty());
        }
        return null;
    }

    private Pair shrink(Pair found) throws Unrecordable {
        Pair smallest = found;
        if (!found.input.isRecorded()) {
            start = Meters.cpuNanos();
            String facet = found.firstDifference();
            Input shrunk = Shrinker.shrink(found.input, input -> {
                Pair pair = comparison.runBriefly(input);
                return pair.differences.contains(facet) && pair.isObservable() && !pair.isMisuse();
            }, () -> elapsed() < SECOND);
            Pair again = shrunk == found.input ? found : comparison.run(shrunk);
            again = again == found || again.differences.isEmpty() ? found : comparison.confirm(again);
            smallest = again.isObservable() ? again : found;
            exposing.remove(smallest.input);
            exposing.addFirst(smallest.input);
            if (exposing.size() > MOST_REMEMBERED) {
                exposing.removeLast();
            }
        }
        return smallest;
    }

    /** A count of trials ends a quick method's check, so that a seed repeats it. Time ends a slow one's. */
    private boolean isEnough() {
        if (doubts >= MOST_DOUBTS) {
            return true;
        } else if (trials % 16 != 0) {
            return false;
        } else if (proved || objection != null) {
            return trials >= PROVED_TRIALS || elapsed() > SECOND;
        }
        long elapsed = elapsed();
        if (trials < LEAST_TRIALS) {
            return elapsed > 10 * SECOND;
        }
        return trials >= 3 * TRIALS || elapsed > 3 * SECOND
                || (trials >= TRIALS || elapsed > 2 * SECOND) && !missing().isPresent();
    }

    private void offer(Comparison.Pair pair, boolean wanted) {
        corpus.offer(pair.input, pair.input.size(), pair.original, pair.variant, wanted);
    }

    private long elapsed() {
        return Meters.cpuNanos() - start;
    }

    private Optional<String> missing() {
        return evidence.stream().map(Evidence::missing).filter(Optional::isPresent).map(Optional::get).findFirst();
    }

    private Dictionary dictionary(Function<Evidence, List<Object>> constants) {
        return new Dictionary(evidence.stream().flatMap(version -> constants.apply(version).stream()).distinct()
                .collect(Collectors.toList()), random);
    }
}
