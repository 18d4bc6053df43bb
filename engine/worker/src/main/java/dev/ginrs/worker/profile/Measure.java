package dev.ginrs.worker.profile;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.gate.OutsideWork;
import dev.ginrs.worker.profile.taps.Harvest;
import dev.ginrs.worker.runtime.Probes;
import java.io.ByteArrayOutputStream;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What one class of tests costs, cut wherever a test begins or ends. */
public final class Measure {
    public static final long SAMPLE_MILLIS = 1;
    private static final Map<String, byte[]> COUNTED = new ConcurrentHashMap<>();
    private static boolean installed;

    private final List<Cut> cuts = new ArrayList<>();
    private final Map<Integer, MethodRef> methods = new HashMap<>();
    private final boolean cold = !installed;
    private List<MethodRef> uncounted = Rewriting.uncounted();

    private static final class Cut {
        /** The id of the test that ended, or null for what ran between tests. */
        String test;
        byte[] stacks;
        byte[] initialisation;
    }

    public Measure(int exceptionWork) {
        if (!installed) {
            try {
                install(exceptionWork);
            } catch (ClassNotFoundException | UnmodifiableClassException e) {
                throw new IllegalStateException("this JDK cannot be profiled", e);
            }
            installed = true;
        }
        Harvest.take();
    }

    private static void install(int exceptionWork) throws ClassNotFoundException, UnmodifiableClassException {
        FirstUse.install(Agent.instrumentation());
        OutsideWork.install(Agent.instrumentation(), exceptionWork);
    }

    /** For a loader of the project's classes. Those of tests stay as they are. */
    public static byte[] definition(String name) {
        byte[] bytes = Session.current().classBytes(name);
        if (bytes == null || !Session.current().classes().isMain(name)) {
            return bytes;
        }
        return COUNTED.computeIfAbsent(name, key -> Counters.addTo(name, bytes, Probes::register));
    }

    /** Gives all since the last cut to a test, or with null to the class's set-up. */
    public synchronized void cut(String test) {
        Harvest harvest = Harvest.take();
        uncounted = Rewriting.uncounted();
        if (!harvest.stacks.isEmpty() || !harvest.initialisation.isEmpty()) {
            Cut cut = new Cut();
            cut.test = test;
            cut.stacks = pack(harvest.stacks);
            cut.initialisation = pack(harvest.initialisation);
            cuts.add(cut);
        }
    }

    /** As unsigned LEB128, since all of a class's tests wait in the tests' own heap. */
    private byte[] pack(List<long[]> rows) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (long[] row : rows) {
            methods.computeIfAbsent(Harvest.methodOf(row), Probes::method);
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
