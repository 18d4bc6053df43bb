package dev.ginrs.worker;

import dev.ginrs.worker.runtime.Probes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Remembers which method each of the {@link Probes} stands in. */
public final class ProbedMethods {
    private static final Map<Integer, MethodRef> METHODS = new ConcurrentHashMap<>();

    private ProbedMethods() {
    }

    public static int register(MethodRef method) {
        int probe = Probes.register();
        METHODS.put(probe, method);
        return probe;
    }

    public static MethodRef method(int probe) {
        return METHODS.get(probe);
    }
}
