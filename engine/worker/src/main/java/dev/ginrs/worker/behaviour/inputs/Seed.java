package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Camera;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.IntStream;

/** A recorded call, as it was and as a recipe that can be varied. */
public final class Seed {
    private static final int MOST_ELEMENTS = 4096;
    private static final int DEEPEST = 4;
    private static final String VIEWS =
            "java\\.util\\.(Arrays|ImmutableCollections|Collections)\\$(?!Unmod|Sync|Check).*";

    public final Input exact;
    /** Its strings, arrays and collections are spelt out; other objects stay as recorded. */
    public final Input open;

    private final Camera camera;

    public Seed(Call call, Side side, Camera camera) throws Unrecordable {
        this.camera = camera;
        Object[] values = side.rebuilder.rebuild(call.inputs);
        List<Recipe> recorded = new ArrayList<>();
        List<Recipe> opened = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            recorded.add(recorded(call.inputs, i, values[i]));
            Recipe spelt = spell(values[i], 0);
            opened.add(spelt == null ? recorded.get(i) : spelt);
        }
        exact = new Input(Collections.emptyList(), recorded, Setting.NONE);
        open = new Input(Collections.emptyList(), opened, Setting.NONE);
    }

    /** Null for an object that only its own methods may change. */
    private Recipe spell(Object value, int depth) throws Unrecordable {
        if (value == null || value instanceof String || Camera.isBox(value)) {
            return Recipe.literal(value);
        } else if (value instanceof Enum) {
            return Recipe.constant(((Enum<?>) value).getDeclaringClass(), ((Enum<?>) value).name());
        }
        // Such as what Arrays.asList or List.of gave. The exact call keeps the class, and variations change it.
        boolean isView = value instanceof List && value.getClass().getName().matches(VIEWS);
        Class<?> type = isView ? ArrayList.class : value.getClass();
        List<Object> elements = new ArrayList<>();
        Recipe.Kind kind = type.isArray() ? Recipe.Kind.ARRAY
                : value instanceof Map ? Recipe.Kind.MAP : Recipe.Kind.COLLECTION;
        if (type.isArray() && Array.getLength(value) <= MOST_ELEMENTS) {
            IntStream.range(0, Array.getLength(value)).forEach(i -> elements.add(Array.get(value, i)));
        } else if (!Types.CONTAINERS.contains(type) || hasOwnOrder(value)) {
            return null;
        } else if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, held) -> Collections.addAll(elements, key, held));
        } else {
            elements.addAll((Collection<?>) value);
        }
        if (depth == DEEPEST || elements.size() > MOST_ELEMENTS) {
            return null;
        }
        List<Recipe> parts = new ArrayList<>();
        for (Object element : elements) {
            Recipe spelt = spell(element, depth + 1);
            parts.add(spelt != null ? spelt : recorded(camera.take(new Object[] {element}), 0, element));
        }
        return new Recipe(kind, type.getName(), null, parts);
    }

    private static boolean hasOwnOrder(Object container) {
        return container instanceof SortedMap && ((SortedMap<?, ?>) container).comparator() != null
                || container instanceof SortedSet && ((SortedSet<?>) container).comparator() != null;
    }

    private static Recipe recorded(Snapshot snapshot, int index, Object value) {
        return new Recipe(Recipe.Kind.RECORDED, value == null ? null : value.getClass().getName(),
                new Recipe.Recorded(snapshot, index, value), Collections.emptyList());
    }
}
