package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.ProbedMethods;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Works out what a program is used for, from the outermost calls that some tests make into it. */
public final class InferWorkload implements Operation {
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long RECORDING_NANOS = 10_000 * MILLISECOND;
    private static final long PLAYING_NANOS = 3000 * MILLISECOND;
    private static final int MOST_ROUNDS = 100;
    /** Beyond this time a call weighs by its logarithm, so that a few stress tests do not outweigh the rest. */
    private static final double ORDINARY_NANOS = 200_000;
    /** Replaying a call by reflection takes about this long. */
    private static final long OVERHEAD_NANOS = 200;
    private static final double LEAST_SHARE = 0.01;
    private static final int MOST_PARTS = 24;
    private static final int MOST_CALLS = 16;
    private static final long PART_NANOS = 20 * MILLISECOND;
    private static final long SLOWEST_CALL_NANOS = 300 * MILLISECOND;
    private static final long SMALL_CALL_NANOS = 100_000;
    private static final int GROWTH = 8;

    /** These are passing tests, the quickest classes first. */
    private List<TestId> tests;
    /** The user has named these, which are taken as they are. Without any, all the tests count. */
    private List<Selection> named;
    private final transient Watchdog watchdog = new Watchdog();
    private transient ScriptRecorder recorder;
    private transient ClassLoader loader;
    private transient Rebuilder rebuilder;

    @Override
    public List<Part> run(Channel channel) throws Exception {
        List<List<EntryCall>> played = watchdog.supervise(this::record).orElse(Collections.emptyList());
        // If a call gets stuck without its guard, the times that were taken with probes still serve.
        watchdog.supervise(() -> retime(played));
        return watchdog.supervise(() -> parts(played)).orElse(Collections.emptyList());
    }

    private List<List<EntryCall>> record() {
        List<TestId> chosen = Lists.filter(tests, test -> named.isEmpty()
                || named.stream().anyMatch(it -> it.owner.equals(test.owner) && it.wantsSomeOf(test.method)));
        recorder = new ScriptRecorder(callee -> true, Collections.emptySet());
        List<Script> scripts = recorder.record(Selection.of(chosen), RECORDING_NANOS);
        loader = EntryCall.probedLoader();
        rebuilder = new Rebuilder(loader);
        Thread.currentThread().setContextClassLoader(loader);
        named.stream().filter(it -> chosen.stream().noneMatch(test -> test.owner.equals(it.owner)))
                .forEach(selection -> scripts.addAll(Launchers.in(selection, loader)));
        Collections.shuffle(scripts, new Random(0));
        return playAll(scripts);
    }

    private List<Part> parts(List<List<EntryCall>> played) {
        Thread.currentThread().setContextClassLoader(loader);
        List<EntryCall> calls = played.stream().flatMap(List::stream).collect(Collectors.toList());
        if (named.isEmpty() && calls.stream().anyMatch(call -> call.isPublic)) {
            calls.removeIf(call -> !call.isPublic);
        }
        double total = weightOfAll(calls);
        return calls.stream().collect(Collectors.groupingBy(call -> call.entry, TreeMap::new, Collectors.toList()))
                .values().stream()
                .filter(ofEntry -> weightOfAll(ofEntry) >= LEAST_SHARE * total)
                .sorted(Comparator.comparing(ofEntry -> -weightOfAll(ofEntry)))
                .limit(MOST_PARTS)
                .map(this::part)
                .filter(part -> part.scripts.calls > 0)
                .collect(Collectors.toList());
    }

    /** Gives the calls of each script that makes any. */
    private List<List<EntryCall>> playAll(List<Script> scripts) {
        List<List<EntryCall>> played = new ArrayList<>();
        long start = Meters.cpuNanos();
        for (int i = 0; i < scripts.size() && Meters.cpuNanos() - start < PLAYING_NANOS; i++) {
            played.add(play(scripts.get(i)));
        }
        return Lists.filter(played, calls -> !calls.isEmpty());
    }

    /** Probes and a cold JIT both slow the project's code and not the JDK's, and so would distort the weights. */
    private List<List<EntryCall>> retime(List<List<EntryCall>> played) {
        ClassLoader plain = Session.current().plainLoader(Collections.emptyMap());
        Rebuilder plainRebuilder = new Rebuilder(plain);
        Thread.currentThread().setContextClassLoader(plain);
        long start = Meters.cpuNanos();
        for (int round = 0; round < MOST_ROUNDS && Meters.cpuNanos() - start < PLAYING_NANOS; round++) {
            for (List<EntryCall> calls : played) {
                watchdog.begin(() -> null);
                EntryCall.retime(calls, plain, plainRebuilder);
            }
        }
        return played;
    }

    /** Each call keeps the quicker of two runs, since a collection or another process may interrupt one. */
    private List<EntryCall> play(Script script) {
        List<EntryCall> first = playOnce(script);
        List<EntryCall> second = playOnce(script);
        return Lists.generate(Math.min(first.size(), second.size()),
                i -> first.get(i).nanos < second.get(i).nanos ? first.get(i) : second.get(i));
    }

    private List<EntryCall> playOnce(Script script) {
        watchdog.begin(() -> null);
        return EntryCall.in(script, loader, rebuilder, named.isEmpty() ? LastCalls.STEP_LIMIT : Long.MAX_VALUE);
    }

    private double weightOfAll(List<EntryCall> calls) {
        return calls.stream().mapToDouble(this::weightOf).sum();
    }

    private double weightOf(EntryCall call) {
        double nanos = Math.max(1, call.usualNanos() - OVERHEAD_NANOS);
        return named.isEmpty() ? ORDINARY_NANOS * Math.log1p(nanos / ORDINARY_NANOS)
                : nanos * recorder.turnsOf(call.callee());
    }

    /** A realistic input runs much of the project's code, while a stress test runs a little of it many times. */
    private Part part(List<EntryCall> calls) {
        calls.sort(Comparator.<EntryCall>comparingInt(call -> named.isEmpty() ? call.entered.size() : 0)
                .thenComparingDouble(this::weightOf).reversed());
        Set<Script> scripts = new LinkedHashSet<>();
        Set<Integer> entered = new TreeSet<>();
        long nanos = 0;
        for (int i = 0; i < calls.size() && i < 2 * MOST_CALLS && scripts.size() < MOST_CALLS; i++) {
            EntryCall call = calls.get(i);
            boolean fits = nanos + call.nanos <= (scripts.isEmpty() ? SLOWEST_CALL_NANOS : PART_NANOS);
            EntryCall played = fits || scripts.isEmpty() && !named.isEmpty() ? playAlone(call.script()) : null;
            played = played != null && named.isEmpty() ? grown(played) : played;
            if (played != null && scripts.add(played.script())) {
                nanos += played.nanos;
                entered.addAll(played.entered);
            }
        }
        boolean reusesObjects = scripts.stream().allMatch(script -> {
            watchdog.begin(() -> null);
            return LastCalls.onlyReads(loader, script);
        });
        Workload workload =
                new Workload(calls.get(0).entry, new ArrayList<>(scripts), Workload.Kind.RECORDED, reusesObjects);
        return new Part(workload, weightOfAll(calls), Lists.map(entered, ProbedMethods::method));
    }

    /** Returns null if the script's last call does not return. */
    private EntryCall playAlone(Script script) {
        return play(script).stream().filter(EntryCall::endsItsScript).findAny().orElse(null);
    }

    /** The inputs of tests are small, so that setting up weighs more than it does in use. */
    private EntryCall grown(EntryCall call) {
        EntryCall larger = call.nanos < SMALL_CALL_NANOS ? playAlone(Growth.ofWholes(call.script(), GROWTH)) : null;
        // A call that takes another way has probably refused its input.
        return larger != null && larger.entered.containsAll(call.entered) && larger.nanos > 2 * call.nanos
                && larger.nanos < PART_NANOS ? larger : call;
    }

    private static final class Part {
        final Workload.Encoded scripts;
        final double weight;
        final List<MethodRef> entered;

        Part(Workload workload, double weight, List<MethodRef> entered) {
            scripts = new Workload.Encoded(workload);
            this.weight = weight;
            this.entered = entered;
        }
    }
}
