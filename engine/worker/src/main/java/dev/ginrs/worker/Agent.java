package dev.ginrs.worker;

import dev.ginrs.worker.runtime.EffectHooks;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/** Attached to every JVM that runs tests, to see what they do outside it. */
public final class Agent {
    private static Instrumentation instrumentation;

    private Agent() {
    }

    public static void premain(String options, Instrumentation given) throws UnmodifiableClassException {
        instrumentation = given;
        EffectHooks.install(given);
    }

    public static Instrumentation instrumentation() {
        return instrumentation;
    }
}
