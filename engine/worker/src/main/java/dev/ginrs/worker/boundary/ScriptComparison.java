package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.Conclusion;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.code.BoundaryRules;
import dev.ginrs.worker.behaviour.code.ChangedCode;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Side;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays each script on both versions, and tells a real difference from chance and from what earlier scripts left. */
final class ScriptComparison {
    private static final long LEAST_STEPS = 100_000;
    private static final long MOST_STEPS = 3_000_000;
    private static final long STEPS_FOR_SIZE = 400;
    private static final long STEP_FACTOR = 20;
    private static final long SPARE_STEPS = 20_000_000;
    private static final int REMEMBERED_SCRIPTS = 40;
    /** A new loader still has to run static initialisers. */
    private static final long INITIALISING_STEPS = 20_000_000;
    private static final int CHANCES = 2;
    private static final int CHANCES_WHERE_IT_MATTERS = 6;
    /** No time or UUID takes more characters in an outcome. */
    private static final int LONGEST_STAMP = 72;
    private static final int REPEATS = 12;
    private static final int NONE = -1;
    private static final int NOT_COMPARED = -2;

    final Boundary boundary;
    /** This is the shortest script that is known to show a difference in its last step, or null. */
    Script counterexample;
    /** This stands in the way of any verdict but a difference. */
    String doubt;
    /** This counts the times that the versions had to be loaded anew. */
    int reloads;
    /** Once this is false, a script on which the versions disagree is only dropped. */
    boolean seeksDifferences = true;
    /** With this, two versions agree on a step in which both throw, whatever they throw. */
    boolean equatesExceptions;
    /** The original gets at least so many steps, however small the script. */
    long leastSteps;
    Player original;
    Player variant;
    private final ChangedCode code;
    private final List<Evidence> evidence;
    private final Set<String> outsideEffects;
    private final Set<String> locks;
    private final Set<String> staticLocks;
    private final Watchdog watchdog;
    private final Player.Unsteady unsteady = new Player.Unsteady();
    private final Map<Object, Integer> chances = new HashMap<>();
    private final Deque<Script> history = new ArrayDeque<>();
    private long spareSteps = SPARE_STEPS;
    /** A script that was stopped or excused may have left the two with different static state. */
    private boolean mayHaveDrifted;

    ScriptComparison(
            ChangedCode code, Boundary boundary, List<Evidence> evidence, BoundaryRules rules, Watchdog watchdog) {
        this.code = code;
        this.boundary = boundary;
        this.evidence = evidence;
        outsideEffects = rules.outsideEffects();
        locks = rules.locks();
        staticLocks = rules.staticLocks();
        this.watchdog = watchdog;
        original = load(0);
        variant = load(1);
    }

    /** Returns the runs of the original and of the variant if they agree, and otherwise null. */
    Run[] compare(Script script, Function<Run, List<Recipe>> observers) {
        Run[] runs = play(original, variant, script, observers);
        int step = runs == null ? NOT_COMPARED : firstDifference(runs[0], runs[1]);
        mayHaveDrifted |= step == NOT_COMPARED;
        if (step == NOT_COMPARED && runs != null && runs[1].seen.trace.isAbandoned()) {
            raise("only the variant " + runs[1].seen.failure + ", on " + textOf(script));
        } else if (step != NOT_COMPARED && !runs[0].mockCalls().equals(runs[1].mockCalls())) {
            mayHaveDrifted = true;
            examineMockCalls(runs);
            return null;
        } else if (step >= 0 && seeksDifferences) {
            Script shown = runs[0].script.keeping(each -> each <= step);
            boolean overflows = Stream.of(runs).anyMatch(run -> run.overflowsIn(step));
            examine(shown, overflows || runs[1].seen.failure != null && allowsMoreFor(shown));
        } else if (step == NONE && doubt == null && !effectsOf(runs[0]).equals(effectsOf(runs[1]))) {
            doubt = "the original has the effects " + effectsOf(runs[0]) + " and the variant " + effectsOf(runs[1])
                    + ", which cannot be observed, on " + textOf(script);
        } else if (step == NONE && runs[0].reachesChange()) {
            history.addLast(runs[0].script);
            history.removeIf(earlier -> history.size() > REMEMBERED_SCRIPTS && earlier == history.peekFirst());
        }
        return step == NONE ? runs : null;
    }

    /** Plays a script where nothing has run before. */
    Run[] playAfresh(Script script) {
        return playAfresh(script, 1);
    }

    private Run[] playAfresh(Script script, int secondVersion) {
        long usual = leastSteps;
        leastSteps += INITIALISING_STEPS;
        try {
            return play(load(0), load(secondVersion), script, run -> Collections.emptyList());
        } finally {
            leastSteps = usual;
        }
    }

    /** Says whether the last step, and no other, shows a difference. */
    boolean differs(Run[] runs) {
        return runs != null
                && firstDifference(runs[0], runs[1]) == runs[0].script.length() - 1
                && runs[0].script.length() > 0;
    }

    /** Returns null if the original gave nothing to compare with. */
    Run[] play(Player first, Player second, Script script, Function<Run, List<Recipe>> observers) {
        watchdog.begin(() -> null);
        try {
            long steps = Math.max(leastSteps, Math.min(MOST_STEPS, LEAST_STEPS + STEPS_FOR_SIZE * script.size()));
            Run before = first.play(script, steps, observers);
            if (before.seen.failure != null) {
                return null;
            }
            watchdog.begin(() -> Conclusion.unchecked(
                    "the variant does not end in the time that the original takes, on " + textOf(before.script)));
            return new Run[] {
                before,
                second.play(
                        before.script, before.seen.steps * STEP_FACTOR + spareSteps, run -> Collections.emptyList())
            };
        } finally {
            watchdog.end();
        }
    }

    String textOf(Script script) {
        return new ScriptSource(script, original.side.loader, boundary).text();
    }

    Player load(int version) {
        Side side = new Side(version == 0 ? code.original : code.variant, evidence.get(version),
                effect -> outsideEffects.contains(effect) || locks.contains(effect));
        return new Player(side, boundary, unsteady);
    }

    private int firstDifference(Run before, Run after) {
        if (after.seen.failure != null && !after.seen.misbehaved) {
            return NOT_COMPARED;
        }
        // Output may hold the time, which must not hide a later result.
        int step = firstDifference(before, after, Run::result);
        return step != NONE ? step : firstDifference(before, after, Run::outcome);
    }

    private int firstDifference(Run before, Run after, BiFunction<Run, Integer, String> facet) {
        for (int i = 0; i < before.steps.size(); i++) {
            Run.Step step = before.steps.get(i);
            if (!facet.apply(before, i).equals(facet.apply(after, i))) {
                Throwable thrown = i < after.steps.size() ? after.steps.get(i).thrown : null;
                // A test's own class may call what the variant no longer has, which is a change of the API.
                boolean isExcused = step.isMisused()
                        || (step.isOutOfBounds() || equatesExceptions && step.thrown != null) && thrown != null
                        || thrown instanceof IncompatibleClassChangeError
                        || i < after.steps.size() && after.steps.get(i).doesNotFit
                        || !step.returns && step.thrown == null
                        || Appearance.differByIdentity(facet.apply(before, i), facet.apply(after, i));
                return isExcused ? NOT_COMPARED : i;
            }
        }
        return NONE;
    }

    boolean takesLock(Run run) {
        return takesAny(run, locks);
    }

    boolean takesStaticLock(Run run) {
        return takesAny(run, staticLocks);
    }

    private static boolean takesAny(Run run, Set<String> names) {
        return run.seen.effects.stream().anyMatch(effect -> names.contains(effect.split(" with ", 2)[0]));
    }

    private List<String> effectsOf(Run run) {
        return Lists.filter(run.seen.effects, effect -> outsideEffects.contains(effect.split(" with ", 2)[0]));
    }

    /** Says whether the original always does what sets it apart. An order by identity hashes may agree by luck. */
    boolean isSteady(Run[] runs) {
        return isSteady(runs[0], differsInResult(runs) ? Run::result : Run::outcome);
    }

    private boolean isSteady(Run run, BiFunction<Run, Integer, String> facet) {
        int last = run.script.length() - 1;
        Predicate<Run> agrees = again -> Objects.equals(facet.apply(run, last), facet.apply(again, last));
        // The hash of an enum constant stays the same for as long as its loader lives.
        return IntStream.rangeClosed(0, REPEATS / 2).mapToObj(i -> playAfresh(run.script, 0))
                .allMatch(twins -> twins != null && Stream.of(twins).allMatch(agrees));
    }

    private static boolean differsInResult(Run[] runs) {
        int last = runs[0].script.length() - 1;
        return !Objects.equals(runs[0].result(last), runs[1].result(last));
    }

    /** Gives the variant as many steps as fit in the original's time, once that has loaded its classes. */
    private boolean allowsMoreFor(Script script) {
        long before = spareSteps;
        Player player = load(0);
        Run[] twice = play(player, player, script, run -> Collections.emptyList());
        spareSteps = Math.max(spareSteps, SPARE_STEPS + (twice == null ? 0 : twice[1].seen.stepsInItsTime()));
        return spareSteps > before;
    }

    private void raise(String why) {
        doubt = doubt != null ? doubt : why;
    }

    /**
     * A mock was told to answer the original's calls, so other calls may rightly end in another way. The same calls
     * with other arguments are a doubt, unless the original's own vary.
     */
    private void examineMockCalls(Run[] runs) {
        Function<Run, List<String>> methods = run -> Lists.map(run.mockCalls(), call -> call.split(" with ", 2)[0]);
        if (doubt != null || !methods.apply(runs[0]).equals(methods.apply(runs[1]))) {
            return;
        }
        Run[] again = play(original, variant, runs[0].script, run -> Collections.emptyList());
        if (again != null && again[0].mockCalls().equals(runs[0].mockCalls())
                && again[1].mockCalls().equals(runs[1].mockCalls())) {
            List<String> calls = new ArrayList<>(runs[1].mockCalls());
            calls.removeAll(runs[0].mockCalls());
            raise("only the variant makes " + (calls.isEmpty() ? "its calls of a mock in that order" : calls.get(0)));
        }
    }

    /** A call that runs changed code, or that tells much, may be all that shows what the change does. */
    private void noteUnsteady(ExecutableRef callee, Run run) {
        if (callee == null) {
            return;
        }
        int last = run.script.length() - 1;
        boolean matters = run.steps.get(last).reachesChange || run.outcome(last).length() > LONGEST_STAMP
                && Script.variablesIn(run.script.last()).anyMatch(run::isTouchedByChange);
        boolean isExcused = isSteady(run, Run::result) && unsteady.inOutput.add(callee)
                || chances.merge(callee, 1, Integer::sum) >= (matters ? CHANCES_WHERE_IT_MATTERS : CHANCES)
                        && unsteady.inResult.add(callee);
        if (isExcused && matters) {
            raise("what " + callee + " does varies from run to run: it once " + run.outcome(last));
        }
    }

    /** A run that met a limit of steps or of the stack need not end that way again. */
    private void examine(Script script, boolean metLimit) {
        ExecutableRef callee = Script.calleeOf(script.last());
        // Identity hashes are the usual cause, and need no new loaders to show themselves.
        if (callee != null && callee.name.equals("hashCode")) {
            Run[] twins = play(original, original, script, run -> Collections.emptyList());
            play(variant, variant, script, run -> Collections.emptyList());
            if (differs(twins)) {
                return;
            }
        }
        reloads++;
        Run[] fresh = playAfresh(script);
        if (fresh == null) {
            raise("the versions differ on calls that the original cannot make in a new class loader: "
                    + textOf(script));
            return;
        } else if (!isSteady(fresh)) {
            mayHaveDrifted = true;
            noteUnsteady(callee, fresh[0]);
            return;
        }
        Script longer = history.stream().reduce(Script.EMPTY, Script::then).then(script);
        if (differs(fresh) && differs(playAfresh(script))) {
            counterexample = script;
        } else if (differs(playAfresh(longer)) && differs(playAfresh(longer))) {
            counterexample = longer;
        } else {
            boolean blamesNewState = !mayHaveDrifted && code.altersInitialisers();
            if (!metLimit && (blamesNewState || chances.merge(this, 1, Integer::sum) > CHANCES)) {
                raise("a static cache may be stale, since the versions differ after many calls, and not at once, on "
                        + textOf(script));
            }
            mayHaveDrifted = false;
            original = load(0);
            variant = load(1);
            history.clear();
        }
    }
}
