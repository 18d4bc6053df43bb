package dev.ginrs.worker.testing;

/** A test framework, in the project's own version. */
public interface Framework {
    /** Runs the selected tests of a class, and reports them to the run. A class with no tests is no error. */
    void run(Class<?> type, Selection selection, TestRun run) throws ReflectiveOperationException;

    /** Takes down what was set up for all the classes that ran. */
    default void close() {
    }
}
