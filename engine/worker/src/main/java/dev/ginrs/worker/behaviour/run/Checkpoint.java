package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The state of some objects and all that they reach, which can be put back in place. */
final class Checkpoint {
    private static final int MOST_OBJECTS = 500_000;

    private final Map<Object, Object> saved = new IdentityHashMap<>();

    Checkpoint(Object... roots) throws Unrecordable {
        List<Object> pending = new ArrayList<>(Arrays.asList(roots));
        while (!pending.isEmpty()) {
            Object object = pending.remove(pending.size() - 1);
            Values.Sort sort = Values.sortOf(object);
            if (sort == Values.Sort.VALUE || saved.containsKey(object)) {
                continue;
            }
            if (saved.size() == MOST_OBJECTS) {
                throw new Unrecordable("reaches too many objects to compare");
            }
            Object state = sort == Values.Sort.OPAQUE ? null : stateOf(object);
            saved.put(object, state);
            if (state instanceof Object[]) {
                Collections.addAll(pending, (Object[]) state);
            }
        }
    }

    boolean holds(Object object) {
        return saved.containsKey(object);
    }

    boolean hasChanged() {
        return saved.entrySet().stream().anyMatch(entry -> hasChanged(entry.getKey(), entry.getValue()));
    }

    void restore() {
        saved.forEach((object, state) -> {
            if (!hasChanged(object, state)) {
                return;
            }
            if (object.getClass().isArray()) {
                System.arraycopy(state, 0, object, 0, Array.getLength(state));
            } else {
                Layout.setValues(object, (Object[]) state);
            }
        });
    }

    private static boolean hasChanged(Object object, Object state) {
        if (object == null) {
            // An identity map's stand-in for null has no state, and comes back from ours as null.
            return false;
        } else if (!(state instanceof Object[])) {
            return state != null && !Objects.deepEquals(object, state);
        }
        Object[] then = (Object[]) state;
        Object[] now = object instanceof Object[] ? (Object[]) object : (Object[]) stateOf(object);
        for (int i = 0; i < then.length; i++) {
            if (!Values.isSame(then[i], now[i])) {
                return true;
            }
        }
        return false;
    }

    /** Returns a copy of an array, or the values of an object's fields. */
    private static Object stateOf(Object object) {
        return object.getClass().isArray() ? Contents.copyOf(object) : Layout.values(object);
    }
}
