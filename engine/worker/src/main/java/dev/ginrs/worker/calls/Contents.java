package dev.ginrs.worker.calls;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;

/** Takes arrays, collections and maps apart and fills them, all alike. A map's parts are keys and values in turn. */
public final class Contents {
    private Contents() {
    }

    /** Lists the parts in the order of iteration. The list of an array is a view, so a large one costs nothing. */
    public static List<Object> of(Object container) {
        if (container instanceof Collection) {
            return new ArrayList<>((Collection<?>) container);
        } else if (container instanceof Map) {
            List<Object> parts = new ArrayList<>();
            ((Map<?, ?>) container).forEach((key, value) -> Collections.addAll(parts, key, value));
            return parts;
        }
        return new AbstractList<Object>() {
            @Override
            public Object get(int index) {
                return Array.get(container, index);
            }

            @Override
            public int size() {
                return Array.getLength(container);
            }
        };
    }

    /** Makes an array of that class, or a collection or map by its constructor without parameters. */
    public static Object make(Class<?> type, Object[] parts) throws ReflectiveOperationException {
        return filled(type.isArray() ? Array.newInstance(type.getComponentType(), parts.length)
                : Access.open(type.getDeclaredConstructor()).newInstance(), parts);
    }

    @SuppressWarnings("unchecked")
    public static <T> T filled(T empty, Object[] parts) {
        for (int i = 0; i < parts.length; i++) {
            if (empty instanceof Map) {
                ((Map<Object, Object>) empty).put(parts[i], parts[++i]);
            } else if (empty instanceof Collection) {
                ((Collection<Object>) empty).add(parts[i]);
            } else {
                Array.set(empty, i, parts[i]);
            }
        }
        return empty;
    }

    /** Returns null unless the container is sorted in an order of its own. */
    public static Comparator<?> comparator(Object container) {
        return container instanceof SortedMap ? ((SortedMap<?, ?>) container).comparator()
                : container instanceof SortedSet ? ((SortedSet<?>) container).comparator() : null;
    }

    public static Object copyOf(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }
}
