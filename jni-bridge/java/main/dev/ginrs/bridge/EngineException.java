package dev.ginrs.bridge;

/** A run that the command would have ended with an exit code other than 0. The message is meant for users. */
public final class EngineException extends Exception {
    static final int BAD_INPUT = 2;
    static final int FAULT = 3;

    private final int exitCode;

    EngineException(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    /** Whether the fault is gin's own, and not the input's or the project's. */
    public boolean isFault() {
        return exitCode == FAULT;
    }
}
