/**
 * Calls as object graphs that another JVM of the same JDK can rebuild, under any loader of the project's classes.
 *
 * <p>{@link dev.ginrs.worker.calls.Snapshotter} takes a {@link dev.ginrs.worker.calls.Snapshot}, a
 * {@link dev.ginrs.worker.calls.Rebuilder} turns it into fresh objects, and a {@link dev.ginrs.worker.calls.Callee}
 * runs a method on them. A call's <em>inputs</em> are always one array: the receiver, which is null for a static method
 * or a constructor, and then the arguments.
 */
package dev.ginrs.worker.calls;
