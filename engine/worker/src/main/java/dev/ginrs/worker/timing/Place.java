package dev.ginrs.worker.timing;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Layout;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a call has something that can grow: an argument, or a field of the receiver or of an object in the call. */
final class Place {
    private static final int DEEPEST = 3;

    /** A name reads like "argument 2" or "the field names". Places that have the same name grow together. */
    final String name;
    final Object value;
    private final Object owner;
    private final int index;
    private final Class<?> type;

    private Place(String name, Object value, Object owner, int index, Class<?> type) {
        this.name = name;
        this.value = value;
        this.owner = owner;
        this.index = index;
        this.type = type;
    }

    /** Arguments come first, and then the nearest fields. Constants are left alone. */
    static List<Place> of(Object[] inputs, Replays replays) {
        List<Place> places = new ArrayList<>();
        for (int i = 1; i < inputs.length; i++) {
            places.add(new Place("argument " + i, inputs[i], inputs, i,
                    replays.callee.handle().type().parameterType(i)));
        }
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Object> objects = Arrays.asList(inputs);
        for (int depth = 0; depth < DEEPEST; depth++) {
            List<Place> fields = objects.stream().filter(object -> object != null && !Access.isJdk(object.getClass()))
                    .filter(object -> seen.add(object) && !replays.snapshotter.isShared(object)).flatMap(Place::fields)
                    .filter(field -> field.value != null && !replays.snapshotter.isShared(field.value))
                    .collect(Collectors.toList());
            fields.stream().filter(Place::holdsEntries).forEach(places::add);
            objects = Lists.map(fields, field -> field.value);
        }
        places.removeIf(place -> Scaling.length(place.value) == 0);
        return places;
    }

    boolean isArgument() {
        return owner instanceof Object[];
    }

    /** Returns false if the place cannot take an object of that class. */
    boolean replace(Object larger) {
        if (!type.isInstance(larger)) {
            return false;
        } else if (isArgument()) {
            ((Object[]) owner)[index] = larger;
        } else {
            Layout.of(owner.getClass()).set(owner, index, larger);
        }
        return true;
    }

    private static Stream<Place> fields(Object owner) {
        List<Field> fields = Layout.of(owner.getClass()).fields();
        return IntStream.range(0, fields.size()).filter(i -> !Access.isJdk(fields.get(i).getDeclaringClass()))
                .mapToObj(i -> new Place("the field " + fields.get(i).getName(), Access.read(fields.get(i), owner),
                        owner, i, fields.get(i).getType()));
    }

    /** Text and bytes in a field are more often a name, an alphabet or a buffer than data that piles up. */
    private boolean holdsEntries() {
        return !(value instanceof CharSequence || value instanceof byte[] || value instanceof char[]);
    }
}
