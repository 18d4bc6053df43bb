package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.runtime.Probes;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Runs one class of tests on the original code, and learns which methods each reaches and where the time goes. */
public final class Observe implements Operation {
    private static final long SAMPLE_MILLIS = 4;
    private static final Map<String, byte[]> PROBED = new ConcurrentHashMap<>();

    private Selection selection;
    private TestRun.Rules rules;
    private boolean allowExternal;

    private static final class Observation {
        Supervisor.Report report;
        Map<Integer, Long> setUpCalls;
        final Map<Integer, MethodRef> probes = new HashMap<>();
        Set<String> loaded;
        Collection<Sampler.Line> samples;
        long nanos;
    }

    @Override
    public Object run(Channel channel) throws InterruptedException {
        Session session = Session.current();
        Set<String> loaded = ConcurrentHashMap.newKeySet();
        ClassLoader loader = session.loader(name -> {
            if (session.classBytes(name) == null || !session.classes().isMain(name)) {
                return session.guardedBytes(name);
            }
            loaded.add(name);
            return PROBED.computeIfAbsent(name, key -> Instrumenter.guard(session.classBytes(key), Probes::register));
        });
        Effects.allowExternal(allowExternal);
        rules.countCalls = true;
        TestRun run = new TestRun(Collections.singletonList(selection), rules);
        Sampler sampler = new Sampler(session.classes());

        Observation observation = new Observation();
        long start = System.nanoTime();
        observation.report = new Supervisor(channel, SAMPLE_MILLIS, sampler::sample).run(run, loader);
        observation.nanos = System.nanoTime() - start;
        observation.setUpCalls = run.setUpCalls();
        observation.loaded = new TreeSet<>(loaded);
        observation.samples = sampler.lines();
        name(observation.setUpCalls, observation);
        observation.report.results.forEach(result -> name(result.calls, observation));
        return observation;
    }

    private static void name(Map<Integer, Long> calls, Observation observation) {
        if (calls != null) {
            calls.keySet().forEach(probe -> observation.probes.computeIfAbsent(probe, Probes::method));
        }
    }
}
