package dev.ginrs.worker.boundary;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Callee;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds, in the original, what a script may call. */
final class Callables {
    /** A caller may change what it gives or is given, and must use up an iterator or a stream to see anything. */
    private static final List<Method> OF_JDK = Arrays.asList(
            method(Iterator.class, "next"),
            method(Iterator.class, "hasNext"),
            method(Iterator.class, "remove"),
            method(Iterable.class, "iterator"),
            method(Stream.class, "toArray"),
            method(List.class, "get", int.class),
            method(Collection.class, "clear"),
            method(Map.class, "clear"),
            method(BitSet.class, "clear"),
            method(Date.class, "setTime", long.class),
            method(Calendar.class, "setTimeInMillis", long.class),
            method(StringBuilder.class, "append", char.class),
            method(ByteBuffer.class, "put", byte.class),
            method(Optional.class, "get"),
            method(Object.class, "toString"));

    /** These lead to the change, the nearest first. */
    final List<Executable> entries = new ArrayList<>();
    final ClassLoader loader;
    final Boundary boundary;
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();
    private final Map<Class<?>, List<Method>> leading = new HashMap<>();
    private final Map<Object, Boolean> allowed = new HashMap<>();

    Callables(Boundary boundary, ClassLoader loader) {
        this.boundary = boundary;
        this.loader = loader;
        for (MethodRef entry : boundary.entries()) {
            try {
                Executable found = new Callee(loader, entry).executable();
                if (found instanceof Method || !Classes.isAbstract(found.getDeclaringClass())) {
                    entries.add(found);
                }
            } catch (Unrecordable onlyInTheVariant) {
                // It overrides an inherited method, which scripts call on the objects that they have.
            }
        }
    }

    /** Lists the instance methods that a caller can call on an object, each as a visible type declares it. */
    List<Method> on(Class<?> type) {
        if (type.isArray()) {
            // A write shows whether the project has kept the array, or has handed out its own.
            Class<?> array = type.getComponentType().isPrimitive() ? type : Object[].class;
            return Collections.singletonList(method(Arrays.class, "fill", array, array.getComponentType()));
        }
        return methods.computeIfAbsent(type, key -> {
            try {
                Stream<Method> own = Types.supertypes(type)
                        .filter(Classes::isMain)
                        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
                        .filter(method ->
                                !Classes.isStatic(method) && !method.isSynthetic() && boundary.allows(method));
                Stream<Method> inherited = OF_JDK.stream()
                        .filter(method -> method.getDeclaringClass().isAssignableFrom(type))
                        .filter(method -> method.getDeclaringClass() != Object.class
                                || Classes.isMain(type) && Appearance.hasText(type));
                Set<String> signatures = new HashSet<>();
                return Stream.concat(own, inherited)
                        .filter(method ->
                                signatures.add(method.getName() + Arrays.toString(method.getParameterTypes())))
                        .sorted(Comparator.comparing(Method::toString))
                        .collect(Collectors.toList());
            } catch (LinkageError optionalLibraryMissing) {
                return Collections.emptyList();
            }
        });
    }

    /** Lists those of {@link #on} that may lead to the change, the nearest first. */
    List<Method> leadingOn(Class<?> type) {
        return leading.computeIfAbsent(type, key -> on(type).stream().filter(method -> distance(type, method) >= 0)
                .sorted(Comparator.comparing(method -> distance(type, method))).collect(Collectors.toList()));
    }

    /** Says whether every call and every constant in a step is open to callers in both versions. */
    boolean allows(Recipe step) {
        return Script.partsOf(step)
                .allMatch(part -> Script.calleeOf(part) != null
                        ? allowed.computeIfAbsent(
                                part.value,
                                callee -> resolve(part).filter(boundary::allows).isPresent())
                        : part.kind != Recipe.Kind.CONSTANT
                                || allowed.computeIfAbsent(
                                        part, key -> boundary.hasConstant(part.type, (String) part.value)));
    }

    Optional<Executable> resolve(Recipe step) {
        try {
            return Script.calleeOf(step) == null ? Optional.empty() : Optional.of(Script.calleeOf(step).in(loader));
        } catch (ReflectiveOperationException | LinkageError gone) {
            return Optional.empty();
        }
    }

    private int distance(Class<?> type, Method method) {
        try {
            return Math.max(
                    boundary.distance(type.getMethod(method.getName(), method.getParameterTypes())),
                    boundary.distance(method));
        } catch (NoSuchMethodException notPublic) {
            return boundary.distance(method);
        }
    }

    static Method method(Class<?> type, String name, Class<?>... parameters) {
        try {
            return type.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
