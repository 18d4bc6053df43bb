package dev.ginrs.worker.calls;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Set;

/**
 * A hash of what objects hold, down to a fixed depth, that is the same in every JVM and loader. It tells whether a
 * replayed call ended as the recorded one did; it is too coarse to compare the behaviour of two methods.
 */
public final class Digest {
    private static final int DEPTH = 6;
    private static final int MAX_VISITS = 200_000;
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private int visits;

    private Digest() {
    }

    public static long of(Object... values) {
        Digest digest = new Digest();
        long hash = digest.hash(values, DEPTH);
        // Where the walk stopped may depend on the order of a hash table.
        return digest.visits > MAX_VISITS ? new Digest().hash(values, 2) : hash;
    }

    private long hash(Object value, int depth) {
        if (value == null || ++visits > MAX_VISITS) {
            return 0;
        }
        Class<?> type = value.getClass();
        if (value instanceof String || Snapshotter.isBox(value)) {
            return mix(1, value.hashCode());
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).name().hashCode();
        } else if (value instanceof StringBuilder || value instanceof StringBuffer || value instanceof Class) {
            return value.toString().hashCode();
        } else if (type.isArray() && type.getComponentType().isPrimitive()) {
            return Arrays.deepHashCode(new Object[] {value});
        } else if (depth == 0 || Classes.isLambda(type) || Resources.kindOf(value) != null
                || value instanceof Answers.Replica) {
            return 1;
        } else if (value instanceof Throwable) {
            return type.getName().hashCode();
        }
        NamedValue named = NamedValue.of(value);
        return named != null ? named.nameOf(value).hashCode() : contents(value, depth - 1);
    }

    private long contents(Object value, int depth) {
        long hash = 1;
        if (value instanceof Object[]) {
            for (Object element : (Object[]) value) {
                hash = mix(hash, hash(element, depth));
            }
        } else if (value instanceof Map && isPlainContainer(value)) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                hash += mix(mix(1, hash(entry.getKey(), depth)), hash(entry.getValue(), depth));
            }
        } else if (value instanceof Collection && isPlainContainer(value)) {
            for (Object element : (Collection<?>) value) {
                hash = value instanceof Set ? hash + mix(1, hash(element, depth)) : mix(hash, hash(element, depth));
            }
        } else {
            hash = value.getClass().getName().hashCode();
            for (Object held : Layout.values(value)) {
                hash = mix(hash, hash(held, depth));
            }
        }
        return hash;
    }

    /** Iterating over a view could run the project's code, or find that its backing list has changed. */
    private static boolean isPlainContainer(Object value) {
        String name = value.getClass().getName();
        return name.startsWith("java.util.") && (name.indexOf('$') < 0 || name.contains("ImmutableCollections"));
    }

    private static long mix(long hash, long next) {
        return Long.rotateLeft((hash + next) * ODD, 29);
    }
}
