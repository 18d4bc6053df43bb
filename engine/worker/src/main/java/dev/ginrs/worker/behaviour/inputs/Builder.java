package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Container;
import dev.ginrs.worker.inputs.Sample;
import dev.ginrs.worker.inputs.Scalars;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** Follows the recipes of one input. */
public final class Builder {
    public final Object[] roots;
    private final ClassLoader loader;
    private final Rebuilder rebuilder;
    private final Map<Snapshot, Object[]> rebuilt = new IdentityHashMap<>();
    /** This saves an object before a recipe changes it. */
    private Side side;

    public Builder(ClassLoader loader, Rebuilder rebuilder, int count) {
        this.loader = loader;
        this.rebuilder = rebuilder;
        roots = new Object[count];
    }

    Builder(Side side, int count) {
        this(side.loader, side.rebuilder, count);
        this.side = side;
    }

    public Object[] buildParts(Recipe recipe) throws Unrecordable, ReflectiveOperationException {
        Object[] parts = new Object[recipe.parts.size()];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = build(recipe.parts.get(i));
        }
        return parts;
    }

    public Object build(Recipe recipe) throws Unrecordable, ReflectiveOperationException {
        return assemble(recipe, buildParts(recipe));
    }

    public Object assemble(Recipe recipe, Object[] parts) throws Unrecordable, ReflectiveOperationException {
        switch (recipe.kind) {
            case ARRAY:
            case COLLECTION:
            case MAP:
                return recipe.value != null ? ((Container) recipe.value).make(parts)
                        : Contents.make(classOf(recipe), parts);
            case SAMPLE:
                return ((Sample) recipe.value).maker.get();
            case CONSTANT:
                return Access.readStatic(classOf(recipe), (String) recipe.value);
            case MADE:
                Executable maker = ((ExecutableRef) recipe.value).in(loader);
                return maker instanceof Method ? ((Method) maker).invoke(null, parts)
                        : ((Constructor<?>) maker).newInstance(parts);
            case USED:
                side.protect(parts[0]);
                call(recipe, parts);
                return parts[0];
            case CALLED:
                return call(recipe, parts);
            case STUB:
                return ((Stub) recipe.value).make(loader, parts);
            case CLASS:
                return Classes.named((String) recipe.value, loader);
            case RECORDED:
                return recorded((Recipe.Recorded) recipe.value);
            case ALIAS:
                return roots[(Integer) recipe.value];
            default:
                return fresh(recipe.value);
        }
    }

    /**
     * Copies a literal, since a careless == would otherwise match it with a literal in the code or in another input.
     */
    private static Object fresh(Object literal) {
        return literal instanceof String ? new String((String) literal)
                : literal instanceof Number ? Scalars.as(literal.getClass(), (Number) literal) : literal;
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

    private Object call(Recipe recipe, Object[] parts) throws ReflectiveOperationException {
        Method method = (Method) ((ExecutableRef) recipe.value).in(loader);
        return method.invoke(parts[0], Arrays.copyOfRange(parts, 1, parts.length));
    }

    private Object recorded(Recipe.Recorded recorded) throws Unrecordable {
        if (!rebuilt.containsKey(recorded.snapshot)) {
            rebuilt.put(recorded.snapshot, rebuilder.rebuild(recorded.snapshot));
        }
        return rebuilt.get(recorded.snapshot)[recorded.index];
    }

    private Class<?> classOf(Recipe recipe) throws ClassNotFoundException {
        return Class.forName(recipe.type, false, loader);
    }
}
