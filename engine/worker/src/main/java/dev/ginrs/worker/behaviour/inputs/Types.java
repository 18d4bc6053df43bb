package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.code.Catalogue;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.calls.Access;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.Serializable;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What reflection says about making and using the values of a type. */
final class Types {
    static final List<Class<?>> CONTAINERS = Arrays.asList(ArrayList.class, HashSet.class, HashMap.class,
            LinkedList.class, LinkedHashSet.class, LinkedHashMap.class, TreeSet.class, TreeMap.class, ArrayDeque.class);

    /** The JDK's classes are made only in these ways, which touch nothing but the heap. */
    private static final List<Executable> JDK_MAKERS = Arrays.asList(
            jdk(StringBuilder.class, null, String.class), jdk(StringBuffer.class, null, String.class),
            jdk(StringReader.class, null, String.class), jdk(StringWriter.class, null),
            jdk(ByteArrayInputStream.class, null, byte[].class), jdk(ByteArrayOutputStream.class, null),
            jdk(ByteBuffer.class, "wrap", byte[].class), jdk(CharBuffer.class, "wrap", char[].class),
            jdk(BigInteger.class, "valueOf", long.class), jdk(BigDecimal.class, "valueOf", double.class),
            jdk(BitSet.class, "valueOf", long[].class), jdk(Date.class, null, long.class),
            jdk(Instant.class, "ofEpochMilli", long.class),
            jdk(Duration.class, "ofMillis", long.class),
            jdk(LocalDate.class, "ofEpochDay", long.class),
            jdk(Locale.class, "forLanguageTag", String.class), jdk(UUID.class, null, long.class, long.class),
            jdk(Optional.class, "empty"), jdk(Optional.class, "of", Object.class), jdk(Random.class, null, long.class),
            jdk(Scanner.class, null, String.class));
    /** So many classes implement these that none says anything about the method. */
    private static final List<Class<?>> TOO_GENERAL = Arrays.asList(Object.class, Serializable.class, Cloneable.class,
            Comparable.class, Runnable.class, AutoCloseable.class, Closeable.class);

    private final Map<Class<?>, List<Executable>> makers = new HashMap<>();
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();
    private final Map<Class<?>, List<Class<?>>> subtypes = new HashMap<>();
    private final Map<Class<?>, List<Field>> constants = new HashMap<>();
    private final ClassLoader loader;

    Types(ClassLoader loader) {
        this.loader = loader;
    }

    static Class<?> raw(Type type) {
        Type bound = bound(type);
        if (bound instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) bound).getGenericComponentType()), 0).getClass();
        }
        return (Class<?>) (bound instanceof ParameterizedType ? ((ParameterizedType) bound).getRawType() : bound);
    }

    /** The upper bound of a variable or wildcard, and any other type itself. */
    static Type bound(Type type) {
        if (type instanceof WildcardType) {
            return bound(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** Generic ones, where the compiler added no parameter of its own. */
    static List<Type> parameters(Executable executable) {
        Type[] generic = executable.getGenericParameterTypes();
        boolean complete = generic.length == executable.getParameterCount();
        return Arrays.asList(complete ? generic : executable.getParameterTypes());
    }

    /** Public constructors and factories. */
    List<Executable> makers(Class<?> type) {
        return makers.computeIfAbsent(type, key -> {
            if (!isProjects(type)) {
                return JDK_MAKERS.stream().filter(maker -> type.isAssignableFrom(maker.getDeclaringClass()))
                        .collect(Collectors.toList());
            }
            Stream<Executable> constructors = Modifier.isAbstract(type.getModifiers()) ? Stream.empty()
                    : Arrays.stream(type.getDeclaredConstructors());
            Stream<Method> factories = methods(type).stream()
                    .filter(method -> isStatic(method) && type.isAssignableFrom(method.getReturnType()));
            // A class that is not public is made by its package, through constructors that need not be either.
            boolean isPublic = Modifier.isPublic(type.getModifiers());
            return Stream.concat(constructors, factories).filter(maker -> !maker.isSynthetic()
                    && (isPublic ? Modifier.isPublic(maker.getModifiers()) : !Modifier.isPrivate(maker.getModifiers())))
                    .sorted(Comparator.comparing(Executable::toString)).collect(Collectors.toList());
        });
    }

    /** The project's own subclasses and implementations of a type that can be made. */
    List<Class<?>> subtypes(Class<?> type) {
        return subtypes.computeIfAbsent(type, key -> {
            if (Modifier.isFinal(type.getModifiers()) || type.isEnum() || TOO_GENERAL.contains(type)) {
                return Collections.emptyList();
            }
            Catalogue catalogue = Catalogue.of(Session.current().classes());
            Map<String, Boolean> known = new HashMap<>();
            return catalogue.classes().stream().filter(name -> !Program.isLocal(name))
                    .filter(name -> inherits(name, type, catalogue, known)).map(this::load)
                    .filter(found -> found != null && found != type && canBeMade(found)).collect(Collectors.toList());
        });
    }

    /** The public constants of a project's class that are instances of it. */
    List<Field> constants(Class<?> type) {
        return constants.computeIfAbsent(type, key -> Arrays.stream(isProjects(type) ? type.getFields() : new Field[0])
                .filter(field -> Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers())
                        && field.getDeclaringClass() == type && type.isAssignableFrom(field.getType()))
                .sorted(Comparator.comparing(Field::getName)).collect(Collectors.toList()));
    }

    /** Whether it is a project's collection or map that can be made empty. */
    boolean isFillable(Class<?> type) {
        return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) && isProjects(type)
                && makers(type).stream()
                        .anyMatch(maker -> maker instanceof Constructor && maker.getParameterCount() == 0);
    }

    /** Goes by the class files, so that only the classes that fit are loaded. */
    private boolean inherits(String name, Class<?> type, Catalogue catalogue, Map<String, Boolean> known) {
        if (!known.containsKey(name)) {
            List<String> parents = catalogue.supertypes(name);
            Class<?> foreign = parents == null ? load(name) : null;
            known.put(name, parents == null ? foreign != null && type.isAssignableFrom(foreign)
                    : name.replace('/', '.').equals(type.getName())
                            || parents.stream().anyMatch(parent -> inherits(parent, type, catalogue, known)));
        }
        return known.get(name);
    }

    private boolean canBeMade(Class<?> type) {
        try {
            // A private class is whatever its outer class makes it, so its constructors are no way for a caller.
            return !Modifier.isPrivate(type.getModifiers()) && (!makers(type).isEmpty() || !constants(type).isEmpty());
        } catch (LinkageError optionalLibraryMissing) {
            return false;
        }
    }

    private Class<?> load(String name) {
        try {
            return Class.forName(name.replace('/', '.'), false, loader);
        } catch (ClassNotFoundException | LinkageError optionalLibraryMissing) {
            return null;
        }
    }

    /** The public methods that the project's main code declares for a type, static ones included. */
    List<Method> methods(Class<?> type) {
        return methods.computeIfAbsent(type, key -> Arrays.stream(type.getMethods())
                .filter(method -> isProjects(method.getDeclaringClass()) && !method.isSynthetic()
                        && !method.getName().equals("main"))
                .sorted(Comparator.comparing(Method::toString)).collect(Collectors.toList()));
    }

    static boolean isStatic(Executable executable) {
        return Modifier.isStatic(executable.getModifiers());
    }

    private static boolean isProjects(Class<?> type) {
        return !Access.isJdk(type) && Session.current().classes().isMain(type.getName());
    }

    private static Executable jdk(Class<?> type, String factory, Class<?>... parameters) {
        try {
            return factory == null ? type.getConstructor(parameters) : type.getMethod(factory, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
