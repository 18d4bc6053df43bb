package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.watch.Sightings;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs some of the prepared tests on one variant. */
public final class RunVariant implements Operation {
    /** The variant as one method's code, or else as whole classes. */
    private byte[] methodClass;
    private Map<String, byte[]> classes;
    private Loading loading;
    /** Positions among the prepared tests. */
    private int[] tests;

    private enum Loading {
        FRESH_LOADER,
        CLASS_PATH,
        /** The classes are on this JVM's class path already, and run as they are. */
        PLAIN
    }

    private static final class Reply {
        Supervisor.Report report;
        /** Proof that the variant, and not the original, is what ran. */
        boolean reached;
    }

    @Override
    public Reply run(Channel channel) throws InterruptedException, IOException {
        Prepare prepared = Prepare.current();
        ClassLoader loader = loading == Loading.PLAIN ? ClassLoader.getSystemClassLoader() : guardedLoader(prepared);
        List<TestId> chosen = Arrays.stream(tests).mapToObj(prepared.tests::get).collect(Collectors.toList());
        Effects.allowExternal(prepared.allowExternal);
        prepared.takeCalls();
        Sightings.takeBlocks();
        Sightings.take();

        Reply reply = new Reply();
        reply.report = new Supervisor(channel).run(new TestRun(Selection.of(chosen), prepared.rules), loader);
        reply.reached = loading == Loading.PLAIN ? comeFirstOnClassPath() : prepared.takeCalls() > 0;
        return reply;
    }

    private ClassLoader guardedLoader(Prepare prepared) {
        Function<String, byte[]> variant = methodClass == null ? prepared.definitionsWith(classes)
                : prepared.definitionsWith(methodClass);
        return loading == Loading.CLASS_PATH ? ClassPath.defining(variant) : Session.current().loader(variant);
    }

    private boolean comeFirstOnClassPath() throws IOException {
        for (Map.Entry<String, byte[]> entry : classes.entrySet()) {
            try (InputStream in = ClassLoader.getSystemResourceAsStream(entry.getKey().replace('.', '/') + ".class")) {
                for (byte expected : entry.getValue()) {
                    if (in == null || (byte) in.read() != expected) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
