package dev.ginrs.worker.calls;

/** An object graph cannot be recorded or rebuilt. The message is a clause for users, such as "it holds a thread". */
public final class Unrecordable extends Exception {
    public Unrecordable(String reason) {
        super(reason, null, false, false);
    }

    public Unrecordable(String reason, Throwable cause) {
        super(reason + " (" + cause + ")", cause, false, false);
    }
}
