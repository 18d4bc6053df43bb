package dev.ginrs.worker.runtime;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Properties;

/** The JDK's settings that tests commonly change, as they stood before one variant ran. */
@SuppressWarnings("removal")
public final class GlobalState {
    private final Defaults defaults = new Defaults();
    private final Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final SecurityManager securityManager = System.getSecurityManager();

    /** Comes first, since a manager that a failing test left behind may forbid the rest. False if it forbids this. */
    public boolean restoreSecurityManager() {
        try {
            if (System.getSecurityManager() != securityManager) {
                System.setSecurityManager(securityManager);
            }
            return true;
        } catch (SecurityException forbidden) {
            return false;
        }
    }

    public void restore() {
        defaults.restore();
        Thread.setDefaultUncaughtExceptionHandler(handler);
        System.setProperties(properties);
        silenceStreams();
    }

    /** New streams each time, since a test may have closed the last ones. */
    public static void silenceStreams() {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(new Discard()));
        System.setErr(new PrintStream(new Discard()));
    }

    private static final class Discard extends OutputStream {
        @Override
        public void write(int value) {
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
        }
    }
}
