package dev.ginrs.worker.generate;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Java's types, as a test in one package sees them. */
final class TypeTable {
    private static final int DEEPEST = 2;

    /** Every type that has been named to the engine. */
    final Map<String, Description> noted = new TreeMap<>();
    private final String home;
    private final Map<String, Boolean> filed = new ConcurrentHashMap<>();

    /** An erased type, with its arguments where they are known. */
    static final class Ty {
        String name;
        final List<Ty> arguments = new ArrayList<>();
        /** It is the erasure of a type variable or a wildcard. */
        boolean open;
        transient Class<?> erased;
    }

    static final class Description {
        /** As source writes it, with its package. */
        String source;
        final Set<String> supertypes = new TreeSet<>();
        boolean generic;
    }

    TypeTable(String className) {
        home = packageOf(className);
    }

    boolean isVisible(Class<?> type) {
        if (type.isArray() || type.isPrimitive()) {
            return type.isPrimitive() || isVisible(type.getComponentType());
        }
        Session session = Session.current();
        boolean isTest = session.classBytes(type.getName()) != null && !session.classes().isMain(type.getName());
        return type.getCanonicalName() != null && !type.isSynthetic() && !isTest
                && (type.getClassLoader() != null ? hasFile(type) : type.getName().startsWith("java"))
                && isVisible(type.getModifiers(), type)
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /** Proxies and mocks have none. */
    private boolean hasFile(Class<?> type) {
        return filed.computeIfAbsent(type.getName(), name -> Session.current().classBytes(name) != null
                || ClassLoader.getSystemResource(name.replace('.', '/') + ".class") != null);
    }

    boolean isVisible(int modifiers, Class<?> declarer) {
        return Modifier.isPublic(modifiers)
                || !Modifier.isPrivate(modifiers) && packageOf(declarer.getName()).equals(home);
    }

    /** The nearest class that a test can name. */
    Class<?> visible(Class<?> type) {
        return type == null ? Object.class : isVisible(type) ? type : visible(type.getSuperclass());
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

    /** What a declared type means in a member of {@code owner}, which may have bound its variables. */
    Ty resolve(Type type, Class<?> owner) {
        return resolve(type, owner, 0);
    }

    private Ty resolve(Type type, Class<?> owner, int depth) {
        if (type instanceof TypeVariable || type instanceof WildcardType) {
            Type bound = type instanceof TypeVariable ? binding((TypeVariable<?>) type, owner) : null;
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
        ty.name = isVisible(ty.erased) ? note(ty.erased) : null;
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

    private static Type binding(TypeVariable<?> variable, Class<?> owner) {
        return Types.supertypes(owner)
                .flatMap(type -> Stream.concat(
                        Stream.of(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces())))
                .filter(ParameterizedType.class::isInstance).map(ParameterizedType.class::cast)
                .filter(type -> type.getRawType().equals(variable.getGenericDeclaration()))
                .map(type -> type.getActualTypeArguments()[
                        Arrays.asList(variable.getGenericDeclaration().getTypeParameters()).indexOf(variable)])
                .findFirst().orElse(null);
    }

    private static String packageOf(String className) {
        return className.substring(0, className.lastIndexOf('.') + 1);
    }
}
