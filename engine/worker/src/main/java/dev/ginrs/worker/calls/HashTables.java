package dev.ginrs.worker.calls;

import java.util.HashMap;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A copied hash table has its keys where their old hashes put them. Identity hashes, those of enums among them, differ
 * in the copy, so such a table is filled again. Any other keeps its exact buckets, and with them its order.
 */
final class HashTables {
    private static final String IMMUTABLE = "java.util.ImmutableCollections$";

    private HashTables() {
    }

    static void repair(Object object) throws ReflectiveOperationException {
        String name = object.getClass().getName();
        if (object instanceof HashMap || object instanceof Hashtable || object instanceof ConcurrentHashMap
                || object instanceof IdentityHashMap) {
            Map<?, ?> map = (Map<?, ?>) object;
            if (!map.keySet().stream().allMatch(map::containsKey)) {
                Object[] parts = Contents.of(map).toArray();
                map.clear();
                Contents.filled(map, parts);
            }
        } else if (name.equals(IMMUTABLE + "SetN") || name.equals(IMMUTABLE + "MapN")) {
            Object rehashed = Access.open(object.getClass().getDeclaredConstructor(Object[].class))
                    .newInstance((Object) Contents.of(object).toArray());
            Layout.setValues(object, Layout.values(rehashed));
        }
    }
}
