package dev.ginrs.worker.inputs;

import dev.ginrs.worker.calls.Classes;
import java.io.Closeable;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the constructors, factories, constants, methods and subtypes by which a caller can make and use a type. */
public final class Makers {
    /** So many classes implement these that none says anything about the method. */
    private static final List<Class<?>> TOO_GENERAL = Arrays.asList(Object.class, Serializable.class, Cloneable.class,
            Comparable.class, Runnable.class, AutoCloseable.class, Closeable.class);

    private final Map<Class<?>, List<Executable>> makers = new HashMap<>();
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> subtypes = new HashMap<>();
    private final Map<Class<?>, List<Field>> constants = new HashMap<>();
    private final ClassLoader loader;
    private final Supplier<Hierarchy> hierarchy;

    public Makers(ClassLoader loader, Supplier<Hierarchy> hierarchy) {
        this.hierarchy = hierarchy;
        this.loader = loader;
    }

    /** Lists the public constructors and factories. */
    public List<Executable> of(Class<?> type) {
        return makers.computeIfAbsent(type, key -> {
            if (!Classes.isMain(type)) {
                return JdkMakers.forComparison(type);
            }
            Stream<Executable> constructors = Classes.isAbstract(type) ? Stream.empty()
                    : Arrays.stream(type.getDeclaredConstructors());
            Stream<Method> factories = methods(type).stream()
                    .filter(method -> Classes.isStatic(method) && type.isAssignableFrom(method.getReturnType()));
            // A class that is not public is made by its package, through constructors that need not be either.
            boolean isPublic = Modifier.isPublic(type.getModifiers());
            return Stream.concat(constructors, factories).filter(maker -> !maker.isSynthetic()
                    && (isPublic ? Modifier.isPublic(maker.getModifiers()) : !Modifier.isPrivate(maker.getModifiers())))
                    .sorted(Comparator.comparing(Executable::toString)).collect(Collectors.toList());
        });
    }

    /** Lists the project's subclasses and implementations of a type, as far as they can be made. */
    public List<Class<?>> subtypes(Class<?> type) {
        return subtypes.computeIfAbsent(type, key -> {
            if (Modifier.isFinal(type.getModifiers()) || type.isEnum() || TOO_GENERAL.contains(type)) {
                return Collections.emptyList();
            }
            return hierarchy.get().inheritors(type, loader).filter(found -> found != type && canBeMade(found))
                    .collect(Collectors.toList());
        });
    }

    /** Lists the public constants of a project's class that are instances of it. */
    public List<Field> constants(Class<?> type) {
        return constants.computeIfAbsent(type, key -> Arrays
                .stream(Classes.isMain(type) ? type.getFields() : new Field[0])
                .filter(field -> Classes.isConstant(field)
                        && field.getDeclaringClass() == type && type.isAssignableFrom(field.getType()))
                .sorted(Comparator.comparing(Field::getName)).collect(Collectors.toList()));
    }

    /** Says whether it is a project's collection or map that can be made empty. */
    public boolean isFillable(Class<?> type) {
        return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) && Classes.isMain(type)
                && of(type).stream()
                        .anyMatch(maker -> maker instanceof Constructor && maker.getParameterCount() == 0);
    }

    private boolean canBeMade(Class<?> type) {
        try {
            // A private class is whatever its outer class makes it, so its constructors are no way for a caller.
            return !Modifier.isPrivate(type.getModifiers()) && (!of(type).isEmpty() || !constants(type).isEmpty());
        } catch (LinkageError optionalLibraryMissing) {
            return false;
        }
    }

    /** Lists the public methods that the project's main code declares for a type, static ones included. */
    public List<Method> methods(Class<?> type) {
        return methods.computeIfAbsent(type, key -> Arrays.stream(type.getMethods())
                .filter(method -> Classes.isMain(method.getDeclaringClass()) && !method.isSynthetic()
                        && !method.getName().equals("main"))
                .sorted(Comparator.comparing(Method::toString)).collect(Collectors.toList()));
    }
}
