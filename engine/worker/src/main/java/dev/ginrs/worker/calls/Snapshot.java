package dev.ginrs.worker.calls;

import java.io.Serializable;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Some objects and all that they reach, as they were at one moment. Two snapshots are equal when their graphs have the
 * same shape, aliasing and values, whichever loaders the classes came from.
 */
public final class Snapshot implements Serializable {
    final Node[] nodes;
    final int[] roots;
    private final long bytes;

    Snapshot(Node[] nodes, int[] roots, long bytes) {
        this.nodes = nodes;
        this.roots = roots;
        this.bytes = bytes;
    }

    /** Returns about how much memory one rebuilt copy takes. */
    public long bytes() {
        return bytes;
    }

    /** Says whether it has an object whose class passes a test, by binary name. */
    public boolean holds(Predicate<String> className) {
        return Arrays.stream(nodes).anyMatch(node -> node.kind == Node.Kind.OBJECT && className.test(node.type));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Snapshot && Arrays.equals(roots, ((Snapshot) other).roots)
                && Arrays.equals(nodes, ((Snapshot) other).nodes);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(roots) + Arrays.hashCode(nodes);
    }
}
