package dev.ginrs.worker.generate;

import dev.ginrs.worker.inputs.Generics;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Java's types, as a test in one package sees them. */
final class TypeTable {
    private static final int DEEPEST = 2;

    /** This is every type that has been named to the engine. */
    final Map<String, Description> noted = new TreeMap<>();
    final Visibility visibility;
    private final Generics generics = new Generics();

    /** This is an erased type, with its arguments where they are known. */
    static final class Ty {
        String name;
        final List<Ty> arguments = new ArrayList<>();
        /** It is the erasure of a type variable or a wildcard. */
        boolean open;
        transient Class<?> erased;
    }

    static final class Description {
        /** This is the name as source writes it, with its package. */
        String source;
        final Set<String> supertypes = new TreeSet<>();
        boolean generic;
    }

    TypeTable(String className) {
        visibility = new Visibility(className);
    }

    /** Returns the nearest class that a test can name. */
    Class<?> visible(Class<?> type) {
        return type == null ? Object.class : visibility.sees(type) ? type : visible(type.getSuperclass());
    }

    /** Gives its name. */
    String note(Class<?> type) {
        noted.computeIfAbsent(type.getTypeName(), name -> {
            Description description = new Description();
            description.source = type.getCanonicalName();
            description.generic = type.getTypeParameters().length > 0;
            Types.supertypes(type).forEach(supertype -> description.supertypes.add(supertype.getTypeName()));
            return description;
        });
        if (type.isArray()) {
            note(type.getComponentType());
        }
        return type.getTypeName();
    }

    /** Returns what a declared type means in a member of {@code owner}, which may have bound its variables. */
    Ty resolve(Type type, Class<?> owner) {
        return resolve(type, owner, 0);
    }

    private Ty resolve(Type type, Class<?> owner, int depth) {
        if (type instanceof TypeVariable || type instanceof WildcardType) {
            Type bound = generics.argumentsOf(owner).get(type);
            Ty ty = resolve(bound == null ? boundOf(type) : bound, owner, bound == null ? DEEPEST : depth);
            ty.open |= bound == null;
            return ty;
        }
        Ty ty = new Ty();
        if (type instanceof GenericArrayType) {
            Ty element = resolve(((GenericArrayType) type).getGenericComponentType(), owner, DEEPEST);
            ty.erased = Array.newInstance(element.erased, 0).getClass();
            ty.open = true;
        } else if (type instanceof ParameterizedType) {
            ty.erased = (Class<?>) ((ParameterizedType) type).getRawType();
            for (Type argument : depth < DEEPEST ? ((ParameterizedType) type).getActualTypeArguments() : new Type[0]) {
                ty.arguments.add(resolve(argument, owner, depth + 1));
            }
        } else {
            ty.erased = (Class<?>) type;
        }
        ty.name = visibility.sees(ty.erased) ? note(ty.erased) : null;
        if (ty.arguments.stream().anyMatch(argument -> argument.name == null)) {
            ty.arguments.clear();
        }
        return ty;
    }

    private static Type boundOf(Type type) {
        if (type instanceof TypeVariable) {
            return ((TypeVariable<?>) type).getBounds()[0];
        }
        WildcardType wildcard = (WildcardType) type;
        return wildcard.getLowerBounds().length > 0 ? wildcard.getLowerBounds()[0] : wildcard.getUpperBounds()[0];
    }
}
