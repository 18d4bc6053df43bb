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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The state of some objects and all that they reach, which can be put back in place. */
public final class Checkpoint {
    private static final int MOST_OBJECTS = 500_000;

    private final Map<Object, Object> saved = new IdentityHashMap<>();

    public Checkpoint(Object... roots) throws Unrecordable {
        this(object -> false, roots);
    }

    /** It does not look into the objects that are {@code sealed}. */
    public Checkpoint(Predicate<Object> sealed, Object[] roots) throws Unrecordable {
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
            Object state = sort == Values.Sort.OPAQUE || sealed.test(object) ? null : stateOf(object);
            saved.put(object, state);
            if (state instanceof Object[]) {
                Collections.addAll(pending, (Object[]) state);
            }
        }
    }

    boolean holds(Object object) {
        return saved.containsKey(object);
    }

    public boolean hasChanged() {
        return saved.entrySet().stream().anyMatch(entry -> hasChanged(entry.getKey(), entry.getValue()));
    }

    /** For each object that has changed, gives the values that were replaced in it; none for an array of primitives. */
    public Map<Object, List<Object>> changes() {
        Map<Object, List<Object>> changes = new IdentityHashMap<>();
        saved.forEach((object, state) -> {
            if (hasChanged(object, state)) {
                Object[] then = state instanceof Object[] ? (Object[]) state : new Object[0];
                Object now = stateOf(object);
                changes.put(
                        object,
                        IntStream.range(0, then.length)
                                .filter(i -> !Values.isSame(then[i], ((Object[]) now)[i]))
                                .mapToObj(i -> then[i])
                                .collect(Collectors.toList()));
            }
        });
        return changes;
    }

    /** Returns about how much memory the objects take. */
    public long bytes() {
        return saved.values().stream().filter(Objects::nonNull).mapToLong(state -> 16 + 4L * Array.getLength(state)
                + (state instanceof Object[] ? Stream.of((Object[]) state).filter(String.class::isInstance)
                        .mapToLong(text -> 40 + ((String) text).length()).sum() : 0)).sum();
    }

    public void restore() {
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
