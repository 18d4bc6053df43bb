package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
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
            jdk(Optional.class, "empty"));

    private final Map<Class<?>, List<Executable>> makers = new HashMap<>();
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) {
            return raw(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        } else if (type instanceof WildcardType) {
            return raw(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? raw(((TypeVariable<?>) type).getBounds()[0]) : (Class<?>) type;
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** The type of an element; for a map, of its keys at even indexes and its values at odd ones. */
    static Type element(Type container, int index) {
        if (container instanceof GenericArrayType) {
            return ((GenericArrayType) container).getGenericComponentType();
        } else if (container instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) container).getActualTypeArguments();
            return arguments[index % arguments.length];
        }
        return raw(container).isArray() ? raw(container).getComponentType() : Object.class;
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
