package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Guest;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.ProbedMethods;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.profile.Measure;
import dev.ginrs.worker.profile.taps.Clock;
import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Initialisers;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.runtime.Probes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Runs one class of tests on the original code, and learns which methods each reaches and where the time goes. */
public final class Observe implements Operation {
    private static final long SAMPLE_MILLIS = 4;
    private static final long PROFILE_SAMPLE_MILLIS = 20;
    private static final Map<String, byte[]> PROBED = new ConcurrentHashMap<>();
    private static final Set<String> LOADED_ON_CLASS_PATH = ConcurrentHashMap.newKeySet();
    private static Framework onClassPathFramework;

    private Selection selection;
    private TestRun.Rules rules;
    private boolean allowExternal;
    private boolean allowDatabase;
    /** Without this, the class runs in a loader of its own, and not at all if it starts a container. */
    private boolean onClassPath;
    /** Whether the classes run as they are on the class path, with no instrumentation. */
    private boolean plain;
    /** Whether the counters of a profile take the place of the probes and the sampler. */
    private boolean profiled;

    private static final class Observation {
        Container container;
        Supervisor.Report report;
        /** For each result of the report, by probe. */
        final List<Map<Integer, Long>> calls = new ArrayList<>();
        Map<Integer, Long> setUpCalls;
        final Map<Integer, MethodRef> probes = new HashMap<>();
        Set<String> loaded;
        Collection<Sampler.Line> samples;
        Collection<Libraries.Library> libraries;
        boolean asksForDatabase;
        long nanos;
        Measure costs;
    }

    @Override
    public Observation run(Channel channel) throws InterruptedException {
        Session session = Session.current();
        Set<String> loaded = onClassPath ? LOADED_ON_CLASS_PATH : ConcurrentHashMap.newKeySet();
        Function<String, byte[]> definitions = profiled ? Measure::definition : name -> {
            if (session.classes().isMain(name)) {
                loaded.add(name);
            }
            return session.classBytes(name) == null ? null : PROBED.computeIfAbsent(name, Observe::probe);
        };
        ClassLoader loader = plain ? ClassLoader.getSystemClassLoader()
                : onClassPath ? ClassPath.defining(definitions) : session.loader(definitions);
        Observation observation = new Observation();
        observation.costs = profiled ? new Measure(rules.exceptionWork) : null;
        observation.container = Container.of(selection.owner, loader);
        boolean canRun = observation.container == null || observation.container == Container.SPRING && onClassPath;
        List<Selection> selections = canRun ? Collections.singletonList(selection) : Collections.emptyList();
        Effects.allowExternal(allowExternal);
        Effects.allowDatabase(allowDatabase);
        TestRun run = new TestRun(selections, rules);
        run.countsCalls = !profiled && !plain;
        if (onClassPath) {
            onClassPathFramework = onClassPathFramework == null ? Frameworks.current().create() : onClassPathFramework;
            run.shared = onClassPathFramework;
        }
        Sampler sampler = new Sampler(session.classes());
        Supervisor supervisor = new Supervisor(channel, SAMPLE_MILLIS, sampler::sample);
        if (plain) {
            Guest.admitChildren(session.ownFolder());
            supervisor = new Supervisor(channel);
        } else if (profiled) {
            run.onBoundary = observation.costs::cut;
            supervisor = new Supervisor(channel, Measure.SAMPLE_MILLIS, thread -> {
                Clock.tick();
                sampler.sampleEvery(PROFILE_SAMPLE_MILLIS, thread);
            });
        }

        long start = System.nanoTime();
        observation.report = supervisor.run(run, loader);
        if (!observation.report.abandoned) {
            run.onBoundary.accept(null);
        }
        observation.nanos = System.nanoTime() - start;
        observation.setUpCalls = run.setUpCalls();
        // An initialiser runs under one test, and any other may read what it made.
        Probes.takeInitialising().stream().forEach(probe -> observation.setUpCalls.putIfAbsent(probe, 0L));
        observation.loaded = new TreeSet<>(loaded);
        observation.samples = sampler.lines();
        observation.libraries = sampler.libraries.all();
        observation.asksForDatabase = Effects.takeDatabase();
        name(observation.setUpCalls, observation);
        for (TestResult result : observation.report.results) {
            observation.calls.add(result.calls);
            name(result.calls, observation);
        }
        return observation;
    }

    static void closeFramework() {
        if (onClassPathFramework != null) {
            onClassPathFramework.close();
        }
    }

    private static byte[] probe(String name) {
        Session session = Session.current();
        byte[] marked = Initialisers.mark(session.classBytes(name));
        return !session.classes().isMain(name) ? Instrumenter.guard(marked)
                : Instrumenter.guard(marked, (method, descriptor) ->
                        ProbedMethods.register(new MethodRef(name, method, descriptor)));
    }

    private static void name(Map<Integer, Long> calls, Observation observation) {
        calls.keySet().forEach(probe -> observation.probes.computeIfAbsent(probe, ProbedMethods::method));
    }
}
