package dev.ginrs.worker;

import dev.ginrs.worker.runtime.EffectHooks;
import dev.ginrs.worker.runtime.MemberOrder;
import dev.ginrs.worker.runtime.SeededShuffle;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.List;

/** Attached to every JVM that runs tests, to see what they do outside it. */
public final class Agent {
    private static Instrumentation instrumentation;

    private Agent() {
    }

    /** With the option {@code order}, it only steadies reflection and shuffles, for a program that is no worker. */
    public static void premain(String options, Instrumentation given) throws UnmodifiableClassException {
        if ("order".equals(options)) {
            MemberOrder.install(given);
            SeededShuffle.install(given);
            return;
        }
        if (options != null && !Guest.enter(options)) {
            return;
        }
        instrumentation = given;
        EffectHooks.install(given);
        lendToByteBuddy();
    }

    public static Instrumentation instrumentation() {
        return instrumentation;
    }

    /** Shows the transformers those of the JDK's classes that this JDK has. */
    public static void retransform(String... names) throws UnmodifiableClassException {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : names) {
            try {
                classes.add(Class.forName(name, false, null));
            } catch (ClassNotFoundException absent) {
                // It came with a later release.
            }
        }
        // JDK 8 throws when it is given none.
        if (!classes.isEmpty()) {
            instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
        }
    }

    /** Mockito then has no agent to attach, for which it may start a process, open a socket or write outside. */
    private static void lendToByteBuddy() {
        try {
            Class.forName("net.bytebuddy.agent.Installer")
                    .getMethod("premain", String.class, Instrumentation.class)
                    .invoke(null, "", instrumentation);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // Most projects have no use for it.
        }
    }
}
