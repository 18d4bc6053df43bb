package dev.ginrs.worker.profile;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.ProbedMethods;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.profile.taps.Harvest;
import dev.ginrs.worker.queries.Queries;
import dev.ginrs.worker.queries.Query;
import java.io.ByteArrayOutputStream;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Records what one class of tests costs, in stretches that are cut wherever a test begins or ends. */
public final class Measure {
    public static final long SAMPLE_MILLIS = 1;
    private static final Map<String, byte[]> COUNTED = new ConcurrentHashMap<>();
    private static Queries queries;

    private final List<Cut> cuts = new ArrayList<>();
    private final Map<Integer, MethodRef> methods = new HashMap<>();
    private final boolean cold = queries == null;
    private List<MethodRef> uncounted = Rewriting.uncounted();

    private static final class Cut {
        /** The id of the test that ended, or null for what ran between tests. */
        String test;
        byte[] stacks;
        byte[] initialisation;
        List<Query> queries;
        long libraryWork;
    }

    public Measure(int exceptionWork) {
        if (queries == null) {
            try {
                FirstUse.install(Agent.instrumentation());
                OutsideWork.install(Agent.instrumentation(), exceptionWork);
                queries = Queries.install(Agent.instrumentation());
            } catch (ClassNotFoundException | UnmodifiableClassException e) {
                throw new IllegalStateException("this JDK cannot be profiled", e);
            }
        }
        Harvest.take();
        queries.take();
    }

    /** Gives a class file to the loader of the project's classes. Only main classes get counters. */
    public static byte[] definition(String name) {
        byte[] bytes = Session.current().classBytes(name);
        if (bytes == null || !Session.current().classes().isMain(name)) {
            return bytes;
        }
        return COUNTED.computeIfAbsent(name, key -> Counters.addTo(name, bytes, ProbedMethods::register));
    }

    /** Charges everything since the last cut to a test, or to the class's set-up if the test is null. */
    public synchronized void cut(String test) {
        Harvest harvest = Harvest.take();
        uncounted = Rewriting.uncounted();
        List<Query> asked = queries.take();
        if (!harvest.stacks.isEmpty() || !harvest.initialisation.isEmpty() || !asked.isEmpty()) {
            Cut cut = new Cut();
            cut.test = test;
            cut.stacks = pack(harvest.stacks);
            cut.initialisation = pack(harvest.initialisation);
            cut.queries = asked;
            cut.libraryWork = harvest.libraryWork;
            cuts.add(cut);
        }
    }

    /** Packs rows as unsigned LEB128, since they stay in the tests' own heap until the whole class has run. */
    private byte[] pack(List<long[]> rows) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (long[] row : rows) {
            methods.computeIfAbsent(Harvest.methodOf(row), ProbedMethods::method);
            for (long number : row) {
                long rest = Math.max(0, number);
                for (; rest > 0x7F; rest >>>= 7) {
                    packed.write((int) rest | 0x80);
                }
                packed.write((int) rest);
            }
        }
        return packed.toByteArray();
    }
}
