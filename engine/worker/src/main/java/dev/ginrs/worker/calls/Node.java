package dev.ginrs.worker.calls;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;

/** One object of a {@link Snapshot}. It names classes and holds only JDK values, so it belongs to no class loader. */
final class Node implements Serializable {
    static final int NULL = -1;

    enum Kind {
        /** The node is a box or an interned string, in {@code data}. */
        LITERAL,
        /** The node is any other string. */
        STRING,
        /** The node is the value of the static field {@code data} of {@code type}. */
        CONSTANT,
        /** The node is the class {@code type} itself. */
        CLASS,
        /** The node is a {@link NamedValue} called {@code type}, made from {@code data}. */
        NAMED,
        /** The node is an array of primitives, in {@code data}. */
        PRIMITIVES,
        /** The node is an array of class {@code type}. */
        ARRAY,
        /** The node is a mock of the interface {@code type}, and its one link leads to its answers. */
        MOCK,
        /** Its primitive fields are in {@code data}, and the others in {@code links}. */
        OBJECT
    }

    final Kind kind;
    final String type;
    final Object data;
    /** These are indexes of other nodes, or {@link #NULL}. */
    int[] links;
    /** For an object, this is the {@link Layout#signature} of its class. */
    String fields;

    Node(Kind kind, String type, Object data) {
        this.kind = kind;
        this.type = type;
        this.data = data;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Node)) {
            return false;
        }
        Node that = (Node) other;
        return kind == that.kind && Objects.equals(type, that.type) && Objects.deepEquals(data, that.data)
                && Arrays.equals(links, that.links);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {kind.ordinal(), type, data, links});
    }
}
