package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.Change;
import dev.ginrs.worker.behaviour.Conclusion;
import dev.ginrs.worker.behaviour.Corpus;
import dev.ginrs.worker.behaviour.Reach;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.code.BoundaryRules;
import dev.ginrs.worker.behaviour.code.ChangedCode;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Publication;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.inputs.ValueMutator;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Dictionary;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Compares two versions at the boundary, and chooses the calls on which to time them. */
public final class CheckBoundary implements Operation {
    static final long RECORDING_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int TRIALS = 40_000;
    private static final int LEAST_INPUTS = 300;
    private static final int MOST_RELOADS = 30;

    private Change change;
    /** These are the tests that reach changed code, the nearest first. */
    private List<TestId> tests;
    /** These are from {@link RecordScripts}, or null. */
    private byte[] newScripts;
    /** All the edits are rewrites. */
    private boolean byRules;
    private long seed;
    private Reach reach;
    /** This is the share of the usual trials and time to spend. With less than all, nothing is chosen for timing. */
    private double effort;
    /** This folder holds the original's classes, if they are a program of their own and no part of the project. */
    private String program;
    private final transient Reply reply = new Reply();
    private final transient Set<Integer> compared = new HashSet<>();
    /** These runs took changed code a way that no earlier one did. */
    private final transient List<Corpus.Entry<Run>> frontier = new ArrayList<>();
    private transient Random random;
    private transient ScriptComparison comparison;
    private transient ScriptMutator mutator;
    private transient Corpus<Run> corpus;
    private transient Tokens tokens;
    private transient Workloads workloads;
    private transient List<Evidence> evidence;

    @Override
    public Reply run(Channel channel) throws Exception {
        if (program != null) {
            Session.current().replaceProject(program);
        }
        Watchdog watchdog = new Watchdog();
        Optional<Conclusion> conclusion = watchdog.supervise(() -> check(watchdog));
        reply.behaviour = conclusion
                .map(Optional::of)
                .orElseGet(() -> Optional.ofNullable(watchdog.conclusion()))
                .map(it -> it.fields)
                .orElse(null);
        return reply;
    }

    private Conclusion check(Watchdog watchdog)
            throws IOException, ClassNotFoundException, InterruptedException, Unrecordable {
        ChangedCode code = new ChangedCode(change.original(), change.variant());
        BoundaryRules rules = new BoundaryRules(code);
        Boundary boundary = new Boundary(code, program != null);
        reply.facts.apiChanges = rules.apiChanges();
        String objection = rules.objection().map("the edit "::concat).orElse(null);
        if (code.isEmpty()) {
            return objection == null ? Conclusion.sameAtBoundary(0) : Conclusion.unchecked(objection);
        }
        random = new Random(seed);
        List<Script> seeds = tests.isEmpty() ? new ArrayList<>()
                : new ScriptRecorder(boundary::allows, code.classes()).record(Selection.of(tests), RECORDING_NANOS);
        if (newScripts != null) {
            // A script's setting does not travel with it.
            List<Script> decoded = Workload.decode(newScripts).scripts;
            seeds.addAll(0, Lists.map(decoded, script -> new Script(script.steps, JvmDefault.NONE)));
        }
        evidence = Evidence.of(code, body -> boundary.isUsed(body) && !(byRules && code.isInNewClass(body)));
        comparison = new ScriptComparison(code, boundary, evidence, rules, watchdog);
        Callables callables = new Callables(boundary, comparison.original.side.loader);
        callables.entries.stream()
                .limit(8)
                .forEach(entry -> reply.facts.entries.add(new ExecutableRef(entry).toString()));
        ValueMutator values = values();
        code.testedTypes().stream()
                .map(name -> Classes.find(name, callables.loader))
                .filter(Objects::nonNull)
                .forEach(values.generator.tested::add);
        mutator = new ScriptMutator(callables, values, random);
        corpus = new Corpus<>(random);
        workloads = new Workloads(
                Session.current().guardedLoader(change.before),
                Session.current().guardedLoader(change.after),
                random);

        explore(Lists.filter(seeds, script -> script.steps.stream().allMatch(callables::allows)), objection != null);
        NewState state = new NewState(comparison, code.classes());
        objection = objection != null || !code.altersInitialisers() ? objection : state.alteredTable(code::isInlined);
        objection = objection != null || comparison.counterexample != null ? objection : sharingProblem(state);
        objection = objection != null ? objection
                : Publication.problem(code, state.remembers).map("the edit "::concat).orElse(null);
        reply.facts.retainedBytes = state.remembers ? state.retainedBytes() : 0;
        Conclusion conclusion = comparison.counterexample != null ? new Counterexample(comparison).conclude()
                : objection != null ? Conclusion.unchecked(objection) : conclusion(callables);
        if (effort < 1) {
            return conclusion;
        }
        boolean differs = comparison.counterexample != null;
        // A grown input on which a version gets stuck costs the timing, and not the verdict.
        Runnable beginCall = () -> watchdog.begin(() -> conclusion);
        workloads.choose(
                callables.entries,
                script -> differs || trial(script, false),
                state.remembers,
                beginCall,
                workload -> reply.workloads.add(new Workload.Encoded(workload)));
        return !differs && comparison.counterexample != null ? new Counterexample(comparison).conclude() : conclusion;
    }

    private ValueMutator values() {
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
        return new ValueMutator(comparison.original.side.loader, changed, all, aims, random);
    }

    /** An edit with an objection is still run, more briefly, since a difference tells more. */
    private void explore(List<Script> seeds, boolean isBrief) {
        long start = Meters.cpuNanos();
        Script first = null;
        for (int i = 0;
                i < seeds.size() && comparison.reloads < MOST_RELOADS
                        && Meters.cpuNanos() - start < 4 * SECOND * Math.sqrt(effort);
                i++) {
            // The other recorded calls are still needed, for timing.
            trial(seeds.get(i), true);
            first = first == null ? comparison.counterexample : first;
            comparison.counterexample = null;
            comparison.seeksDifferences = first == null;
        }
        comparison.counterexample = first;
        start = Meters.cpuNanos();
        long onLarge = 0;
        Set<Integer> tried = new HashSet<>();
        for (int trials = 0; isOpen() && reach != Reach.RECORDED; trials++) {
            long elapsed = Meters.cpuNanos() - start;
            boolean isDue = trials >= TRIALS * effort || elapsed > 6 * SECOND * effort;
            if (trials >= 3 * TRIALS * effort
                    || elapsed > 12 * SECOND * effort
                    || trials % 64 == 0
                            && isDue
                            && (isBrief || !Evidence.shortfall(evidence).isPresent())) {
                return;
            }
            Corpus.Entry<Run> parent = corpus.isEmpty() || random.nextInt(10) == 0 ? null
                    : frontier.isEmpty() || random.nextBoolean() ? corpus.pick() : Lists.pick(frontier, random);
            Script script = parent == null ? mutator.invent() : mutator.vary(parent.input, parent.comparisons);
            // Large numbers mostly make code spin, so they get only a share of the time.
            boolean isLarge = script.hasLargeNumber();
            if (script.length() > 0 && !(isLarge && onLarge > elapsed / 6) && tried.add(script.hashCode())
                    && (reach == Reach.ANY || script.steps.stream().allMatch(Recipe::isModest))) {
                trial(script, false);
                onLarge += isLarge ? Meters.cpuNanos() - start - elapsed : 0;
            }
        }
    }

    private boolean isOpen() {
        return comparison.counterexample == null && comparison.reloads < MOST_RELOADS;
    }

    /** Says whether the versions agree on a script. */
    private boolean trial(Script script, boolean isRecorded) {
        long idle = System.nanoTime() - Meters.cpuNanos();
        Run[] runs = comparison.counterexample != null ? null : comparison.compare(script, mutator::observers);
        // A script that waits until it is interrupted, as on a pipe, would pass that on to all that are made of it.
        if (runs == null || System.nanoTime() - Meters.cpuNanos() - idle > SECOND) {
            return false;
        }
        boolean reachesChange = runs[0].reachesChange() || runs[1].reachesChange();
        boolean isNew = runs[0].seen.trace.witness() | runs[1].seen.trace.witness();
        if (reachesChange) {
            compared.add(script.hashCode());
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
                workloads.learn(runs, isRecorded);
            }
        }
        if (isRecorded || isNew || random.nextInt(32) == 0) {
            mutator.learn(runs[0]);
        }
        // The corpus may keep the run, and the traces are large.
        runs[0].seen = null;
        return true;
    }

    /** New scripts are needed, since a cache already holds all that the earlier ones asked for. */
    private String sharingProblem(NewState state) throws InterruptedException {
        long start = Meters.cpuNanos();
        String problem = null;
        for (int i = 0;
                i < 2000 && problem == null && !frontier.isEmpty() && Meters.cpuNanos() - start < 1.5 * SECOND * effort;
                i++) {
            Run parent = frontier.get(i / 2 % frontier.size()).input;
            Script script = i % 2 == 0 ? parent.script : mutator.vary(parent, Collections.emptyList());
            problem = script.steps.stream().allMatch(Recipe::isModest) || i % 2 == 0 ? state.problemWith(script) : null;
        }
        return problem;
    }

    private Conclusion conclusion(Callables callables) {
        if (compared.isEmpty() && evidence.stream().anyMatch(version -> !version.sites().isEmpty())) {
            return Conclusion.unchecked(
                    callables.entries.isEmpty()
                            ? "no method that code outside can call leads to the change."
                                    + " A public method that reaches it would settle this"
                            : "no call through " + new ExecutableRef(callables.entries.get(0))
                                    + " could be made to reach the change."
                                    + " A test that does so with plain values would settle this");
        } else if (comparison.doubt != null || !isOpen()) {
            return Conclusion.unchecked(
                    comparison.doubt != null ? comparison.doubt : "what the code does varies from run to run");
        } else if (Evidence.shortfall(evidence).isPresent()) {
            return Conclusion.unchecked(Evidence.shortfall(evidence).get()
                    + ". A test that gets there by calling public methods, or less code, would settle this");
        }
        return compared.size() >= LEAST_INPUTS
                ? Conclusion.sameAtBoundary(compared.size())
                : Conclusion.unchecked("only " + compared.size()
                        + " different sequences of calls reached the change in the time allowed");
    }

    private static final class Reply {
        /** This is null if the original got stuck, which says nothing about the variant. */
        Map<String, Object> behaviour;
        final Facts facts = new Facts();
        final List<Workload.Encoded> workloads = new ArrayList<>();
    }

    private static final class Facts {
        final List<String> entries = new ArrayList<>();
        List<String> apiChanges = new ArrayList<>();
        long retainedBytes;
    }
}
