package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Answers;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Container;
import java.util.ArrayList;
import java.util.List;

/** A recorded call, as it was and as a recipe that can be varied. */
public final class Seed {
    private static final int MOST_ELEMENTS = 4096;
    private static final int DEEPEST = 4;
    private static final String VIEWS =
            "java\\.util\\.(Arrays|ImmutableCollections|Collections)\\$(?!Unmod|Sync|Check).*";

    public final Input exact;
    /** Its strings, arrays and collections are spelt out; other objects stay as recorded. */
    public final Input open;

    private final Snapshotter snapshotter;

    public Seed(Call call, Side side, Snapshotter snapshotter) throws Unrecordable {
        this.snapshotter = snapshotter;
        Object[] values = side.rebuilder.rebuild(call.inputs);
        List<Recipe> recorded = new ArrayList<>();
        List<Recipe> opened = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            recorded.add(recorded(call.inputs, i, values[i]));
            Recipe spelt = spell(values[i], 0);
            opened.add(spelt == null ? recorded.get(i) : spelt);
        }
        exact = new Input(recorded);
        open = new Input(opened);
    }

    /** Returns null for an object that only its own methods may change. */
    private Recipe spell(Object value, int depth) throws Unrecordable {
        if (value == null || value instanceof String || Snapshotter.isBox(value)) {
            return Recipe.literal(value);
        } else if (value instanceof Enum) {
            return Recipe.constant(((Enum<?>) value).getDeclaringClass(), ((Enum<?>) value).name());
        }
        Class<?> type = containerClassOf(value);
        if (type == null) {
            return null;
        }
        List<Object> elements = Contents.of(value);
        if (depth == DEEPEST || elements.size() > MOST_ELEMENTS) {
            return null;
        }
        List<Recipe> parts = new ArrayList<>();
        for (Object element : elements) {
            Recipe spelt = spell(element, depth + 1);
            parts.add(spelt != null ? spelt : recorded(snapshotter.take(new Object[] {element}), 0, element));
        }
        return Recipe.container(type, null, parts);
    }

    /** Returns the class as which an array or collection is made again from its elements, or null if there is none. */
    public static Class<?> containerClassOf(Object value) {
        // Such as what Arrays.asList or List.of gave. The exact call keeps the class, and variations change it.
        boolean isView = value instanceof List && value.getClass().getName().matches(VIEWS);
        Class<?> type = isView ? ArrayList.class : value.getClass();
        return (type.isArray() || Container.USUAL.contains(type)) && Contents.comparator(value) == null ? type : null;
    }

    public static Recipe recorded(Snapshot snapshot, int index, Object value) {
        return new Recipe(Recipe.Kind.RECORDED, value == null ? null : Answers.classOf(value).getName(),
                new Recipe.Recorded(snapshot, index, value));
    }
}
