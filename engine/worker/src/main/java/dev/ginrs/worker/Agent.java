package dev.ginrs.worker;

import dev.ginrs.worker.runtime.EffectHooks;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.JdkPatches;
import dev.ginrs.worker.runtime.Writes;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.List;

/** Attached to every JVM that runs tests, to see what they do outside it. */
public final class Agent {
    private static final String WRITES = "writes:";

    private static Instrumentation instrumentation;

    private Agent() {
    }

    /**
     * Two options are for programs that are no workers: {@code order} only steadies reflection and shuffles, and
     * {@code writes:FOLDER} only stops writes outside that folder. With {@code landlock}, the kernel may stop them too.
     */
    public static void premain(String options, Instrumentation given) throws UnmodifiableClassException, IOException {
        if (options != null && options.startsWith(WRITES)) {
            EffectHooks.installForWrites(given);
            Effects.confineTo(options.substring(WRITES.length()));
            return;
        }
        if ("order".equals(options)) {
            JdkPatches.orderMembers(given);
            JdkPatches.seedShuffles(given);
            return;
        }
        if ("landlock".equals(options)) {
            Writes.refuseAttaching();
        } else if (options != null && !Guest.enter(options)) {
            return;
        }
        instrumentation = given;
        EffectHooks.install(given);
        JdkPatches.redirectLoaders(given);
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
