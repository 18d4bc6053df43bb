package dev.ginrs.worker.profile.taps;

/** What JDBC drivers and the JDK's HTTP clients call. The listener's own work is charged to no method. */
public final class Wire {
    public static final int PREPARING = 0;
    public static final int PREPARED = 1;
    public static final int BATCHING = 2;
    public static final int EXECUTING = 3;
    public static final int EXECUTING_BATCH = 4;
    public static final int EXECUTED = 5;
    public static final int ADVANCING = 6;
    public static final int ADVANCED = 7;
    public static final int REQUESTING = 8;

    private static volatile Listener listener;

    public interface Listener {
        /** {@code caller} is the node that the thread is in. */
        void hear(int event, Object subject, Object detail, Node caller);
    }

    private Wire() {
    }

    public static void connect(Listener given) {
        listener = given;
    }

    public static void report(Object subject, Object detail, int event) {
        Node caller = Taps.current();
        Node aside = caller.enterAside();
        try {
            listener.hear(event, subject, detail, caller);
        } finally {
            aside.exit(caller, 0, 0);
        }
    }

    public static void advanced(boolean hasRow) {
        report(hasRow, null, ADVANCED);
    }
}
