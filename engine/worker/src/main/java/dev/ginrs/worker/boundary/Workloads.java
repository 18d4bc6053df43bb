package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Guard;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses what to time: the calls on which the change seems to matter most, for better and for worse, as they were seen
 * and on grown inputs. Its own timings are rough and never reported.
 */
final class Workloads {
    private static final int MOST_SCRIPTS = 12;
    private static final int MOST_CALLEES = 10;
    private static final int TIMINGS = 5;
    private static final double NOTABLE = 1.15;
    private static final long SEARCH_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);
    /** A grown input must make the call last this long, or else it has not grown what the call works on. */
    private static final long LEAST_GROWN_NANOS = 5_000;

    private final Map<Recipe, Set<Script>> recorded = new LinkedHashMap<>();
    private final Map<Recipe, Set<Script>> madeUp = new LinkedHashMap<>();
    private final ClassLoader[] loaders;
    private final Random random;
    private Runnable beginCall;

    Workloads(ClassLoader original, ClassLoader variant, Random random) {
        loaders = new ClassLoader[] {original, variant};
        this.random = random;
    }

    /** Notes the calls of a script that reach the change and return. */
    void learn(Run[] runs, boolean isRecorded) {
        Run run = runs[0];
        for (int i = 0; i < run.steps.size(); i++) {
            Recipe step = run.script.steps.get(i);
            if (run.steps.get(i).returns && Script.calleeOf(step) != null && run.script.setting == JvmDefault.NONE
                    && !Caller.isCalledBy(step)
                    && (run.steps.get(i).reachesChange || runs[1].steps.get(i).reachesChange)) {
                Set<Script> known = (isRecorded ? recorded : madeUp)
                        .computeIfAbsent(step.with(Collections.emptyList()), key -> new LinkedHashSet<>());
                if (known.size() < 8 * MOST_SCRIPTS) {
                    known.add(run.script.leadingTo(i, earlier -> ScriptMutator.changes(run, earlier)));
                }
            }
        }
    }

    /**
     * {@code agrees} compares the versions on a script, and {@code beginCall} is told before the project's code runs.
     * With {@code remembers}, first calls are timed too.
     */
    void choose(
            List<Executable> entries,
            Predicate<Script> agrees,
            boolean remembers,
            Runnable beginCall,
            Consumer<Workload> chosen) {
        this.beginCall = beginCall;
        List<Workload> seen = new ArrayList<>();
        recorded.values().stream().sorted(Comparator.comparing(scripts -> -scripts.size())).limit(MOST_CALLEES)
                .forEach(scripts -> seen.add(workload(scripts, " as the tests make them")));
        entries.stream()
                .map(entry -> Recipe.call(entry, Collections.emptyList()))
                .filter(call -> !recorded.containsKey(call))
                .map(madeUp::get)
                .filter(Objects::nonNull)
                .limit(MOST_CALLEES / 2)
                .forEach(scripts -> seen.add(workload(scripts, " on made-up inputs")));
        Map<Workload, Double> gains = new IdentityHashMap<>();
        seen.forEach(each -> gains.put(each, gain(each.scripts, 0)));
        seen.removeIf(each -> gains.get(each).isNaN());
        if (seen.isEmpty()) {
            return;
        }
        Workload best = Collections.max(seen, Comparator.comparing(gains::get));
        Stream.of(seen.get(0), best).distinct().forEach(chosen);
        if (remembers) {
            chosen.accept(new Workload(best.name, best.scripts, Workload.Kind.MISSES, false));
        }
        List<Workload> grown = grow(seen, gains);
        grown.sort(Comparator.comparing(gains::get));
        Predicate<Workload> isSound = each -> agrees.test(each.scripts.get(0));
        grown.stream().filter(each -> gains.get(each) < 0.8).limit(1).filter(isSound).forEach(chosen);
        Collections.reverse(grown);
        grown.stream().limit(8).filter(isSound).limit(2).forEach(chosen);
    }

    private Workload workload(Set<Script> all, String how) {
        List<Script> scripts = new ArrayList<>(all);
        Collections.shuffle(scripts, random);
        scripts = new ArrayList<>(scripts.subList(0, Math.min(scripts.size(), MOST_SCRIPTS)));
        return new Workload("calls of " + Script.calleeOf(scripts.get(0).last()) + how, scripts, Workload.Kind.RECORDED,
                scripts.stream().allMatch(this::onlyReads));
    }

    private List<Workload> grow(List<Workload> seen, Map<Workload, Double> gains) {
        List<Workload> grown = new ArrayList<>();
        long deadline = Meters.cpuNanos() + SEARCH_NANOS;
        for (int attempt = 0; attempt < 400 && Meters.cpuNanos() < deadline; attempt++) {
            Script script = Growth.ofOnePiece(Lists.pick(Lists.pick(seen, random).scripts, random), random);
            double gain = gain(Arrays.asList(script), LEAST_GROWN_NANOS);
            if (!Double.isNaN(gain)) {
                Workload workload = new Workload("a call of " + Script.calleeOf(script.last()) + " on a grown input",
                        Arrays.asList(script), Workload.Kind.GROWN, onlyReads(script));
                gains.put(workload, gain);
                grown.add(workload);
            }
        }
        return grown;
    }

    /** Returns the original's time over the variant's, or NaN if a step throws or the calls are too quick. */
    private double gain(List<Script> scripts, long leastNanos) {
        long[] nanos = {Long.MAX_VALUE, Long.MAX_VALUE};
        try {
            for (int timing = 0;
                    timing < 2 * TIMINGS && (timing < 2 || isWorthMore(nanos, leastNanos));
                    timing++) {
                beginCall.run();
                Guard.arm(LastCalls.STEP_LIMIT);
                nanos[timing % 2] = Math.min(nanos[timing % 2], new LastCalls(loaders[timing % 2], scripts, 1).time(1));
            }
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | Error unfit) {
            return Double.NaN;
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
        return Math.max(nanos[0], nanos[1]) < leastNanos ? Double.NaN : (double) nanos[0] / Math.max(1, nanos[1]);
    }

    /** Most grown inputs show nothing, and giving up on them early leaves time to try more. */
    private static boolean isWorthMore(long[] nanos, long leastNanos) {
        long slower = Math.max(nanos[0], nanos[1]);
        return slower >= leastNanos && (leastNanos == 0 || slower > NOTABLE * Math.min(nanos[0], nanos[1]));
    }

    private boolean onlyReads(Script script) {
        return Stream.of(loaders).allMatch(loader -> {
            beginCall.run();
            return LastCalls.onlyReads(loader, script);
        });
    }
}
