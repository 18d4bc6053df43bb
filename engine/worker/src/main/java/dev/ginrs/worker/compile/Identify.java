package dev.ginrs.worker.compile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;

/** Says which Java this is, and whether it can compile. */
public final class Identify implements Operation {
    private static final class Jdk {
        final String home = System.getProperty("java.home");
        final String name = System.getProperty("java.vm.name") + " " + System.getProperty("java.version");
        boolean hasCompiler;
    }

    @Override
    public Jdk run(Channel channel) {
        Jdk jdk = new Jdk();
        try {
            jdk.hasCompiler = Javac.isPresent();
        } catch (LinkageError noCompilerApi) {
            // A bare runtime lacks the classes that Javac names.
        }
        return jdk;
    }
}
