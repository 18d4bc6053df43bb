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
import dev.ginrs.worker.behaviour.code.Goal;
import dev.ginrs.worker.behaviour.code.Publication;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Compares two versions at the boundary, and chooses the calls on which to time them. */
public final class CheckBoundary implements Operation {
    static final long RECORDING_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int TRIALS = 40_000;
    private static final long SEARCH_NANOS = 6 * SECOND;
    private static final int FEW_GAPS = 3;
    private static final int LEAST_INPUTS = 300;

    private Change change;
    /** These are the tests that reach changed code, the nearest first. */
    private List<TestId> tests;
    /** These are from {@link RecordScripts}. */
    private List<byte[]> moreScripts;
    private List<Goal> goals;
    private long seed;
    private Reach reach;
    /** This is the share of the usual trials and time to spend. With less than all, nothing is chosen for timing. */
    private double effort;
    /** This folder holds the original's classes, if they are a program of their own and no part of the project. */
    private String program;
    private final transient Reply reply = new Reply();
    private transient ScriptComparison comparison;
    private transient Explorer explorer;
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
        String objection = rules.objection(change.byRules).map("the edit "::concat).orElse(null);
        if (code.isEmpty()) {
            return objection == null ? Conclusion.sameAtBoundary(0) : Conclusion.unchecked(objection);
        }
        Random random = new Random(seed);
        List<Script> seeds = tests.isEmpty() ? new ArrayList<>()
                : new ScriptRecorder(boundary::allows, code.classes()).record(Selection.of(tests), RECORDING_NANOS);
        for (byte[] scripts : moreScripts) {
            // A script's setting does not travel with it.
            List<Script> decoded = Workload.decode(scripts).scripts;
            seeds.addAll(0, Lists.map(decoded, script -> new Script(script.steps, JvmDefault.NONE)));
        }
        evidence = Evidence.of(code, body -> boundary.isUsed(body) && change.setsGoals(body), goals);
        comparison = new ScriptComparison(code, boundary, evidence, rules, watchdog);
        explorer = new Explorer(code, evidence, comparison, random);
        Callables callables = explorer.callables;
        callables.entries.stream()
                .limit(8)
                .forEach(entry -> reply.facts.entries.add(new ExecutableRef(entry).toString()));
        Workloads workloads = new Workloads(
                Session.current().guardedLoader(change.before),
                Session.current().guardedLoader(change.after),
                random);
        explorer.listener = workloads;

        explore(seeds, objection != null);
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
        boolean wasDoubted = differs || objection != null || comparison.doubt != null;
        // A grown input on which a version gets stuck costs the timing, and not the verdict.
        Runnable beginCall = () -> watchdog.begin(() -> conclusion);
        comparison.leastSteps = differs ? 0 : 2 * Workloads.MOST_GROWN_STEPS;
        workloads.choose(
                callables.entries,
                script -> differs || explorer.trial(script, false),
                state.remembers,
                beginCall,
                workload -> reply.workloads.add(new Workload.Encoded(workload)));
        if (!differs && comparison.counterexample != null) {
            return new Counterexample(comparison).conclude();
        }
        return wasDoubted || comparison.doubt == null ? conclusion : conclusion(callables);
    }

    /** An edit with an objection is still run, more briefly, since a difference tells more. */
    private void explore(List<Script> seeds, boolean isBrief) {
        explorer.replay(seeds, (trials, nanos) -> nanos >= 4 * SECOND * Math.sqrt(effort));
        explorer.vary(reach, (trials, nanos) -> {
            double spent = Math.max(trials / (double) TRIALS, nanos / (double) SEARCH_NANOS) / effort;
            return trials % 16 == 0 && spent >= 1 && (isBrief || spent >= patience(nanos));
        });
    }

    /** Gives the multiple of the usual effort that the search is worth, which is more while a full one has hope. */
    private int patience(long nanos) {
        int gaps = Evidence.gaps(evidence).size();
        boolean hasHope = gaps <= FEW_GAPS || nanos - explorer.lastProgress < SEARCH_NANOS;
        return gaps == 0 ? 1 : hasHope && effort >= 1 ? 5 : 2;
    }

    /** New scripts are needed, since a cache already holds all that the earlier ones asked for. */
    private String sharingProblem(NewState state) throws InterruptedException {
        long start = Meters.cpuNanos();
        List<Corpus.Entry<Run>> frontier = explorer.frontier;
        String problem = null;
        for (int i = 0;
                i < 2000 && problem == null && !frontier.isEmpty() && Meters.cpuNanos() - start < 1.5 * SECOND * effort;
                i++) {
            Run parent = frontier.get(i / 2 % frontier.size()).input;
            Script script = i % 2 == 0 ? parent.script : explorer.mutator.vary(parent, Collections.emptyList());
            problem = script.steps.stream().allMatch(Recipe::isModest) || i % 2 == 0 ? state.problemWith(script) : null;
        }
        return problem;
    }

    private Conclusion conclusion(Callables callables) {
        if (explorer.agreements() == 0 && evidence.stream().anyMatch(version -> !version.sites().isEmpty())) {
            return comparison.doubt != null ? Conclusion.unchecked(comparison.doubt) : tooLittle(
                    callables.entries.isEmpty()
                            ? "no method that code outside can call leads to the change."
                                    + " A public method that reaches it would settle this"
                            : "no call through " + new ExecutableRef(callables.entries.get(0))
                                    + " could be made to reach the change."
                                    + " A test that does so with plain values would settle this");
        } else if (comparison.doubt != null || !explorer.isOpen()) {
            reply.lacksEvidence = false;
            return Conclusion.unchecked(
                    comparison.doubt != null ? comparison.doubt : "what the code does varies from run to run");
        } else if (Evidence.shortfall(evidence).isPresent()) {
            return tooLittle(Evidence.shortfall(evidence).get()
                    + ". Take out what cannot happen, or add a test that gets there by the project's public methods");
        }
        return explorer.agreements() >= LEAST_INPUTS
                ? Conclusion.sameAtBoundary(explorer.agreements())
                : tooLittle("only " + explorer.agreements()
                        + " different sequences of calls reached the change in the time allowed");
    }

    /** A search that has met a doubt holds that against the change, however little it has seen. */
    private Conclusion tooLittle(String why) {
        reply.lacksEvidence = comparison.doubt == null && explorer.isOpen();
        return Conclusion.unchecked(why);
    }

    private static final class Reply {
        /** This is null if the original got stuck, which says nothing about the variant. */
        Map<String, Object> behaviour;
        final Facts facts = new Facts();
        final List<Workload.Encoded> workloads = new ArrayList<>();
        boolean lacksEvidence;
    }

    private static final class Facts {
        final List<String> entries = new ArrayList<>();
        List<String> apiChanges = new ArrayList<>();
        long retainedBytes;
    }
}
