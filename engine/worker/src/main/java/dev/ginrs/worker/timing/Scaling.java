package dev.ginrs.worker.timing;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.calls.Snapshotter;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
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
import java.util.stream.Stream;

/**
 * Makes a call's strings, arrays and collections longer, by repeating what they hold. In a collection or an array of
 * objects, repeated strings and numbers are made distinct, since a search among few distinct values stays cheap.
 */
final class Scaling {
    private static final int NUMBER_STEP = 1009;

    private Scaling() {
    }

    /** Replaces what is at some places, and never changes it, as it may be a constant. Returns whether any grew. */
    static boolean scale(Object[] inputs, List<Place> places, int factor) {
        Map<Object, Object> scaled = new IdentityHashMap<>();
        Set<Integer> lengths = new HashSet<>();
        boolean grew = false;
        for (Place place : places) {
            int length = length(place.value);
            if ((long) length * factor <= Snapshotter.MAX_BYTES
                    && place.replace(scaled.computeIfAbsent(place.value, value -> larger(value, factor)))) {
                grew = true;
                lengths.add(place.isArgument() ? length : 0);
            }
        }
        // Such as the length in (bytes, offset, length). A 1 is more often something else.
        for (int i = 1; i < inputs.length; i++) {
            if (inputs[i] instanceof Integer && (Integer) inputs[i] > 1 && lengths.contains(inputs[i])) {
                inputs[i] = (Integer) inputs[i] * factor;
            }
        }
        return grew;
    }

    static int length(Object value) {
        if (value == null) {
            return 0;
        } else if (value.getClass().isArray()) {
            return Array.getLength(value);
        } else if (value instanceof String || value instanceof StringBuilder || value instanceof StringBuffer) {
            return ((CharSequence) value).length();
        } else if (!Access.isJdk(value.getClass())) {
            return 0;
        }
        return value instanceof Collection ? ((Collection<?>) value).size()
                : value instanceof Map ? ((Map<?, ?>) value).size() : 0;
    }

    private static Object larger(Object value, int factor) {
        if (value instanceof CharSequence) {
            String text = String.join("", Collections.nCopies(factor, value.toString()));
            return value instanceof String ? text
                    : value instanceof StringBuilder ? new StringBuilder(text) : new StringBuffer(text);
        } else if (!value.getClass().isArray()) {
            Object larger = emptyLike(value);
            List<Object> parts = Contents.of(value);
            for (int copy = 0; copy < factor; copy++) {
                Contents.filled(larger, repetition(value, parts, copy));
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

    /** Makes the parts of one repetition, in which keys are distinct and the values of a map stay as they are. */
    private static Object[] repetition(Object container, List<Object> parts, int copy) {
        boolean isMap = container instanceof Map;
        return Lists.generate(parts.size(), i -> isMap && i % 2 == 1 ? parts.get(i)
                : isMap || container instanceof Set ? distinct(parts.get(i), copy) : varied(parts.get(i), copy))
                .toArray();
    }

    private static Object emptyLike(Object container) {
        if (container instanceof SortedMap || container instanceof SortedSet) {
            Comparator<?> order = Contents.comparator(container);
            return container instanceof Map ? new TreeMap<>(order) : new TreeSet<>(order);
        }
        try {
            return container.getClass().getConstructor().newInstance();
        } catch (ReflectiveOperationException viewOrImmutable) {
            return container instanceof Map ? new LinkedHashMap<>() : container instanceof Set ? new LinkedHashSet<>()
                    : container instanceof RandomAccess ? new ArrayList<>() : new LinkedList<>();
        }
    }

    /** A set would drop a repeated object, so it gets a copy with other strings and numbers in its fields. */
    private static Object distinct(Object key, int copy) {
        if (copy == 0 || key == null || key instanceof Enum || Access.isJdk(key.getClass())
                || key.getClass().isArray()) {
            return varied(key, copy);
        }
        Object other = Access.allocate(key.getClass());
        Layout.setValues(other, Stream.of(Layout.values(key)).map(held -> varied(held, copy)).toArray());
        return other;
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
