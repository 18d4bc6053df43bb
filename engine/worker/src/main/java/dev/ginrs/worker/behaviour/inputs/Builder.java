package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Follows the recipes of one input. */
final class Builder {
    final Object[] roots;

    private final Side side;
    private final Map<Snapshot, Object[]> rebuilt = new IdentityHashMap<>();

    Builder(Side side, int count) {
        this.side = side;
        roots = new Object[count];
    }

    @SuppressWarnings("unchecked")
    Object build(Recipe recipe) throws Unrecordable, ReflectiveOperationException {
        Object[] parts = new Object[recipe.parts.size()];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = build(recipe.parts.get(i));
        }
        switch (recipe.kind) {
            case ARRAY:
                Object array = Array.newInstance(classOf(recipe).getComponentType(), parts.length);
                IntStream.range(0, parts.length).forEach(i -> Array.set(array, i, parts[i]));
                return array;
            case COLLECTION:
                Collection<Object> collection = (Collection<Object>) classOf(recipe).getConstructor().newInstance();
                Collections.addAll(collection, parts);
                return collection;
            case MAP:
                Map<Object, Object> map = (Map<Object, Object>) classOf(recipe).getConstructor().newInstance();
                IntStream.range(0, parts.length / 2).forEach(i -> map.put(parts[2 * i], parts[2 * i + 1]));
                return map;
            case CONSTANT:
                return Access.open(classOf(recipe).getDeclaredField((String) recipe.value)).get(null);
            case MADE:
                Executable maker = ((Member) recipe.value).in(side.loader);
                return maker instanceof Method ? ((Method) maker).invoke(null, parts)
                        : ((Constructor<?>) maker).newInstance(parts);
            case USED:
                side.protect(parts[0]);
                ((Method) ((Member) recipe.value).in(side.loader))
                        .invoke(parts[0], Arrays.copyOfRange(parts, 1, parts.length));
                return parts[0];
            case RECORDED:
                return recorded((Recipe.Recorded) recipe.value);
            case ALIAS:
                return roots[(Integer) recipe.value];
            default:
                // Never the instance of a literal in the code, which a careless == would take it for.
                return recipe.value instanceof String ? new String((String) recipe.value) : recipe.value;
        }
    }

    /** Both versions would refuse an input of the wrong type alike, and that must not count as agreement. */
    Object[] checked() throws Unrecordable {
        MethodType type = side.callee.handle().type();
        for (int i = 0; i < roots.length; i++) {
            boolean needed = type.parameterType(i).isPrimitive() || i == 0 && type.parameterType(0) != Object.class;
            if (roots[i] == null ? needed : !type.wrap().parameterType(i).isInstance(roots[i])) {
                throw new Unrecordable("cannot be given an input of the wrong type");
            }
        }
        return roots;
    }

    private Object recorded(Recipe.Recorded recorded) throws Unrecordable {
        if (!rebuilt.containsKey(recorded.snapshot)) {
            rebuilt.put(recorded.snapshot, side.rebuilder.rebuild(recorded.snapshot));
        }
        return rebuilt.get(recorded.snapshot)[recorded.index];
    }

    private Class<?> classOf(Recipe recipe) throws ClassNotFoundException {
        return Class.forName(recipe.type, false, side.loader);
    }
}
