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
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Chooses what to time: the calls on which the change seems to matter most, for better and for worse, as they were seen
 * and on grown inputs. Its own timings are rough and never reported.
 */
final class Workloads implements Explorer.Listener {
    /** A grown input is compared before it is timed, and the probes of a comparison make each step slow. */
    static final long MOST_GROWN_STEPS = 5_000_000;

    private static final int MOST_SCRIPTS = 12;
    private static final int MOST_CALLEES = 10;
    private static final int TIMINGS = 5;
    private static final double NOTABLE = 1.15;
    private static final long SEARCH_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** Counted work tells at this fraction of the full size whether an input is worth growing. */
    private static final double TRIAL_SIZE = 0.1;
    private static final int MOST_TRIALS = 4000;
    private static final int MOST_PROMISING = 12;
    private static final int BYTES_A_STEP = 16;
    /** A grown input must make the call last this long, or else it has not grown what the call works on. */
    private static final long LEAST_GROWN_NANOS = 5_000;

    private final Map<Recipe, Set<Script>> recorded = new LinkedHashMap<>();
    private final Map<Recipe, Set<Script>> madeUp = new LinkedHashMap<>();
    /** Between them, these take the changed code every way that it was seen to go. */
    private final List<Script> novel = new ArrayList<>();
    private final ClassLoader[] loaders;
    private final Random random;
    private Runnable beginCall;
    private long stepLimit = LastCalls.STEP_LIMIT;
    private boolean wasCutShort;

    Workloads(ClassLoader original, ClassLoader variant, Random random) {
        loaders = new ClassLoader[] {original, variant};
        this.random = random;
    }

    /** Notes the calls of a script that reach the change and return. */
    @Override
    public void learn(Run[] runs, boolean isRecorded, boolean isNew) {
        Run run = runs[0];
        for (int i = 0; i < run.steps.size(); i++) {
            Recipe step = run.script.steps.get(i);
            if (run.steps.get(i).returns && Script.calleeOf(step) != null && run.script.setting == JvmDefault.NONE
                    && !Caller.isCalledBy(step)
                    && (run.steps.get(i).reachesChange || runs[1].steps.get(i).reachesChange)) {
                Set<Script> known = (isRecorded ? recorded : madeUp)
                        .computeIfAbsent(step.with(Collections.emptyList()), key -> new LinkedHashSet<>());
                boolean hasRoom = known.size() < 8 * MOST_SCRIPTS;
                Script script = !hasRoom && !isNew ? null
                        : run.script.leadingTo(i, earlier -> ScriptMutator.changes(run, earlier));
                if (hasRoom) {
                    known.add(script);
                }
                if (isNew) {
                    novel.add(script);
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
        seen.forEach(each -> gains.put(each, gain(each.scripts, 0, false)));
        seen.removeIf(each -> gains.get(each).isNaN());
        if (seen.isEmpty()) {
            return;
        }
        Workload best = Collections.max(seen, Comparator.comparing(gains::get));
        Stream.of(seen.get(0), best).distinct().forEach(chosen);
        if (remembers) {
            chosen.accept(new Workload(best.name, best.scripts, Workload.Kind.MISSES, false));
        }
        stepLimit = MOST_GROWN_STEPS;
        List<Workload> grown = grow(seen, gains);
        stepLimit = LastCalls.STEP_LIMIT;
        grown.sort(Comparator.comparing(gains::get));
        Predicate<Workload> isSound = each -> agrees.test(each.scripts.get(0));
        Consumer<Workload> choose = each -> chosen.accept(onUsedObjects(each, gains.get(each)));
        grown.stream().filter(each -> gains.get(each) < 0.8).limit(1).filter(isSound).forEach(choose);
        Collections.reverse(grown);
        grown.stream().limit(8).filter(isSound).limit(2).forEach(choose);
    }

    private Workload workload(Set<Script> all, String how) {
        List<Script> scripts = new ArrayList<>(all);
        Collections.shuffle(scripts, random);
        scripts = new ArrayList<>(scripts.subList(0, Math.min(scripts.size(), MOST_SCRIPTS)));
        return new Workload("calls of " + Script.calleeOf(scripts.get(0).last()) + how, scripts, Workload.Kind.RECORDED,
                scripts.stream().allMatch(this::onlyReads));
    }

    /** The inputs whose counted work differs most come first. Others follow, since the JDK's work is not counted. */
    private List<Workload> grow(List<Workload> seen, Map<Workload, Double> gains) {
        Supplier<Growth> any = () -> new Growth(random.nextLong(),
                Lists.pick(novel.isEmpty() || random.nextBoolean() ? Lists.pick(seen, random).scripts : novel, random));
        List<Growth> promising = promising(any);
        List<Workload> grown = new ArrayList<>();
        long deadline = Meters.cpuNanos() + SEARCH_NANOS;
        for (int attempt = 0; attempt < 400 && (attempt < 4 || Meters.cpuNanos() < deadline); attempt++) {
            largest(attempt < promising.size() ? promising.get(attempt) : any.get(), gains).ifPresent(grown::add);
        }
        return grown;
    }

    /** The inputs on which a version is quadratic tell most, and are the ones that take too long at the full size. */
    private Optional<Workload> largest(Growth growth, Map<Workload, Double> gains) {
        wasCutShort = true;
        for (double size = 1; size > TRIAL_SIZE / 2 && wasCutShort; size /= 2) {
            List<Script> scripts = Arrays.asList(growth.at(size));
            double gain = gain(scripts, LEAST_GROWN_NANOS, false);
            if (!Double.isNaN(gain)) {
                String name = "a call of " + Script.calleeOf(scripts.get(0).last()) + " on a grown input";
                Workload workload = new Workload(name, scripts, Workload.Kind.GROWN, false);
                gains.put(workload, gain);
                return Optional.of(workload);
            }
        }
        return Optional.empty();
    }

    /** Gives the best and the worst for the change, by turns. */
    private List<Growth> promising(Supplier<Growth> any) {
        NavigableMap<Double, Growth> byGain = new TreeMap<>();
        long deadline = Meters.cpuNanos() + SEARCH_NANOS;
        for (int trial = 0; trial < MOST_TRIALS && Meters.cpuNanos() < deadline; trial++) {
            Growth growth = any.get();
            Script script = growth.at(TRIAL_SIZE);
            double gain = work(script, loaders[0]) / work(script, loaders[1]);
            if (gain > NOTABLE || gain < 1 / NOTABLE) {
                byGain.put(gain, growth);
            }
        }
        return Lists.generate(Math.min(byGain.size(), MOST_PROMISING), turn ->
                (turn % 3 == 2 && byGain.firstKey() < 1 ? byGain.pollFirstEntry() : byGain.pollLastEntry()).getValue());
    }

    /** Counts the steps and the bytes of a script's last call, which need no second run to be sure. */
    private double work(Script script, ClassLoader loader) {
        return measure(Arrays.asList(script), loader, calls -> {
            long steps = Guard.steps();
            long bytes = Meters.allocatedBytes();
            calls.time(1);
            return Guard.steps() - steps + Meters.allocatedSince(bytes) / BYTES_A_STEP;
        });
    }

    /** Objects that serve again are far quicker to time, but a difference may lie in their first use alone. */
    private Workload onUsedObjects(Workload fresh, double gain) {
        boolean isNotable = gain > NOTABLE || gain < 1 / NOTABLE;
        boolean lasts = onlyReads(fresh.scripts.get(0))
                && (!isNotable || Math.log(gain(fresh.scripts, 0, true)) / Math.log(gain) >= 1.0 / 3);
        return new Workload(fresh.name, fresh.scripts, fresh.kind, lasts);
    }

    /** Returns the original's time over the variant's, or NaN if a step throws or the calls are too quick. */
    private double gain(List<Script> scripts, long leastNanos, boolean isSecondCall) {
        double[] nanos = {Double.MAX_VALUE, Double.MAX_VALUE};
        for (int timing = 0; timing < 2 * TIMINGS && (timing < 2 || isWorthMore(nanos, leastNanos)); timing++) {
            nanos[timing % 2] = Math.min(nanos[timing % 2], measure(scripts, loaders[timing % 2], calls -> {
                long first = calls.time(1);
                return isSecondCall ? calls.time(1) : first;
            }));
            if (Double.isNaN(nanos[timing % 2])) {
                return Double.NaN;
            }
        }
        return Math.max(nanos[0], nanos[1]) < leastNanos ? Double.NaN : nanos[0] / nanos[1];
    }

    /** Returns NaN if a step throws. */
    private double measure(List<Script> scripts, ClassLoader loader, Meter meter) {
        beginCall.run();
        Guard.arm(stepLimit);
        try {
            return Math.max(1, meter.of(new LastCalls(loader, scripts, 1)));
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | Error unfit) {
            return Double.NaN;
        } finally {
            wasCutShort = Guard.tripped();
            Guard.arm(Long.MAX_VALUE);
        }
    }

    /** Most grown inputs show nothing, and giving up on them early leaves time to try more. */
    private static boolean isWorthMore(double[] nanos, long leastNanos) {
        double slower = Math.max(nanos[0], nanos[1]);
        return slower >= leastNanos && (leastNanos == 0 || slower > NOTABLE * Math.min(nanos[0], nanos[1]));
    }

    private boolean onlyReads(Script script) {
        return Stream.of(loaders).allMatch(loader -> {
            beginCall.run();
            return LastCalls.onlyReads(loader, script);
        });
    }

    private interface Meter {
        long of(LastCalls calls) throws ReflectiveOperationException;
    }
}
