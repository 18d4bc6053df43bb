package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Camera;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Makes a call's strings, arrays and collections longer, by repeating what they hold. In a collection or an array of
 * objects, repeated strings and numbers are made distinct, since a search among few distinct values stays cheap.
 */
final class Scaling {
    private static final int NUMBER_STEP = 1009;

    private Scaling() {
    }

    /** Replaces arguments, and never changes one, as it may be a constant. Returns whether any grew. */
    static boolean scale(Object[] inputs, int factor) {
        Map<Object, Object> scaled = new IdentityHashMap<>();
        Set<Integer> lengths = new HashSet<>();
        for (int i = 1; i < inputs.length; i++) {
            int length = length(inputs[i]);
            if (length > 0 && (long) length * factor <= Camera.MAX_BYTES) {
                lengths.add(length);
                inputs[i] = scaled.computeIfAbsent(inputs[i], value -> larger(value, factor));
            }
        }
        // Such as the length in (bytes, offset, length). A 1 is more often something else.
        for (int i = 1; i < inputs.length; i++) {
            if (inputs[i] instanceof Integer && (Integer) inputs[i] > 1 && lengths.contains(inputs[i])) {
                inputs[i] = (Integer) inputs[i] * factor;
            }
        }
        return !lengths.isEmpty();
    }

    private static int length(Object value) {
        if (value == null) {
            return 0;
        } else if (value.getClass().isArray()) {
            return Array.getLength(value);
        } else if (value instanceof String || value instanceof StringBuilder || value instanceof StringBuffer) {
            return ((CharSequence) value).length();
        } else if (!Access.isJdk(value.getClass())) {
            return 0;
        }
        return value instanceof List || value instanceof Set ? ((Collection<?>) value).size()
                : value instanceof Map ? ((Map<?, ?>) value).size() : 0;
    }

    private static Object larger(Object value, int factor) {
        if (value instanceof CharSequence) {
            String text = String.join("", Collections.nCopies(factor, value.toString()));
            return value instanceof String ? text
                    : value instanceof StringBuilder ? new StringBuilder(text) : new StringBuffer(text);
        } else if (value instanceof Map) {
            return largerMap((Map<?, ?>) value, factor);
        } else if (value instanceof Collection) {
            Collection<Object> larger = emptyLike((Collection<?>) value);
            for (int copy = 0; copy < factor; copy++) {
                for (Object element : (Collection<?>) value) {
                    larger.add(varied(element, copy));
                }
            }
            return larger;
        }
        int length = Array.getLength(value);
        Object larger = Array.newInstance(value.getClass().getComponentType(), length * factor);
        for (int i = 0; i < length * factor; i++) {
            Array.set(larger, i, varied(Array.get(value, i % length), value instanceof Object[] ? i / length : 0));
        }
        return larger;
    }

    @SuppressWarnings("unchecked")
    private static Map<Object, Object> largerMap(Map<?, ?> map, int factor) {
        Map<Object, Object> larger = map instanceof SortedMap
                ? new TreeMap<>(((SortedMap<Object, ?>) map).comparator())
                : map.getClass() == HashMap.class ? new HashMap<>() : new LinkedHashMap<>();
        for (int copy = 0; copy < factor; copy++) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                larger.put(varied(entry.getKey(), copy), entry.getValue());
            }
        }
        return larger;
    }

    @SuppressWarnings("unchecked")
    private static Collection<Object> emptyLike(Collection<?> collection) {
        if (collection instanceof List) {
            return collection instanceof RandomAccess ? new ArrayList<>() : new LinkedList<>();
        }
        return collection instanceof SortedSet ? new TreeSet<>(((SortedSet<Object>) collection).comparator())
                : collection.getClass() == HashSet.class ? new HashSet<>() : new LinkedHashSet<>();
    }

    private static Object varied(Object element, int copy) {
        if (copy > 0 && element instanceof String) {
            return (String) element + copy;
        } else if (element instanceof Integer) {
            return (Integer) element + copy * NUMBER_STEP;
        }
        return element instanceof Long ? (Object) ((Long) element + copy * NUMBER_STEP) : element;
    }
}
