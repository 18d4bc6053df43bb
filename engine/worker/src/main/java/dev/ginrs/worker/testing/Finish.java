package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;

/** Follows the last class of tests that a JVM runs on its class path, so that what was set up for all is taken down. */
public final class Finish implements Operation {
    @Override
    public Void run(Channel channel) {
        Observe.closeFramework();
        return null;
    }
}
