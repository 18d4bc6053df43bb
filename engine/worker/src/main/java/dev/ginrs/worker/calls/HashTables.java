package dev.ginrs.worker.calls;

import java.util.AbstractMap.SimpleEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A copied hash table has its keys where their old hashes put them. Identity hashes, those of enums among them, differ
 * in the copy, so such a table is filled again. Any other keeps its exact buckets, and with them its order.
 */
final class HashTables {
    private HashTables() {
    }

    @SuppressWarnings("unchecked")
    static void repair(Object object) throws ReflectiveOperationException {
        String name = object.getClass().getName();
        if (object instanceof HashMap || object instanceof Hashtable || object instanceof ConcurrentHashMap
                || object instanceof IdentityHashMap) {
            Map<Object, Object> map = (Map<Object, Object>) object;
            if (!findsItsKeys(map)) {
                List<Map.Entry<Object, Object>> entries = entries(map);
                map.clear();
                entries.forEach(entry -> map.put(entry.getKey(), entry.getValue()));
            }
        } else if (name.equals("java.util.ImmutableCollections$SetN")) {
            Object elements = ((Set<?>) object).toArray();
            overwrite(object, Access.open(object.getClass().getDeclaredConstructor(Object[].class))
                    .newInstance(elements));
        } else if (name.equals("java.util.ImmutableCollections$MapN")) {
            List<Object> pairs = new ArrayList<>();
            ((Map<?, ?>) object).forEach((key, value) -> {
                pairs.add(key);
                pairs.add(value);
            });
            overwrite(object, Access.open(object.getClass().getDeclaredConstructor(Object[].class))
                    .newInstance((Object) pairs.toArray()));
        }
    }

    private static boolean findsItsKeys(Map<Object, Object> map) {
        for (Object key : map.keySet()) {
            if (!map.containsKey(key)) {
                return false;
            }
        }
        return true;
    }

    private static List<Map.Entry<Object, Object>> entries(Map<Object, Object> map) {
        List<Map.Entry<Object, Object>> entries = new ArrayList<>();
        map.forEach((key, value) -> entries.add(new SimpleEntry<>(key, value)));
        return entries;
    }

    private static void overwrite(Object table, Object with) {
        Layout layout = Layout.of(table.getClass());
        for (int i = 0; i < layout.fields().size(); i++) {
            layout.set(table, i, layout.get(with, i));
        }
    }
}
