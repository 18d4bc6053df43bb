package dev.ginrs.worker.generate;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Subclasses whose abstract methods return fixed values. A test writes one as a lambda or an anonymous class. */
final class Stubs {
    private static final int MOST_METHODS = 12;

    private Stubs() {
    }

    static List<Method> abstractMethods(Class<?> type) {
        Map<String, Method> nearest = new TreeMap<>();
        Stream<Class<?>> classesFirst = Stream.concat(Types.supertypes(type), Stream.of(Object.class))
                .sorted(Comparator.comparing(Class::isInterface));
        classesFirst
                .flatMap(each -> Stream.of(each.getDeclaredMethods()).sorted(Comparator.comparing(Method::isBridge)))
                .filter(method -> !Classes.isStatic(method))
                .forEach(method -> nearest.merge(method.getName() + Arrays.toString(method.getParameterTypes()), method,
                        (known, other) -> known.getDeclaringClass() != other.getDeclaringClass()
                                && known.getDeclaringClass().isInterface()
                                && known.getDeclaringClass().isAssignableFrom(other.getDeclaringClass())
                                ? other : known));
        return Lists.filter(nearest.values(), method -> Modifier.isAbstract(method.getModifiers()));
    }

    static Optional<Constructor<?>> constructorOf(Class<?> type, Visibility visibility) {
        Class<?> parent = type.isInterface() ? Object.class : type;
        return Types.simplestConstructors(parent).filter(each -> isInherited(each, visibility)).findFirst();
    }

    /**
     * Of the JDK's types only functions qualify, since a stream or an iterator that always answers the same would never
     * end.
     */
    static boolean canImplement(Class<?> type, List<Method> methods, Visibility visibility) {
        boolean isFunction = type.isAnnotationPresent(FunctionalInterface.class);
        return Classes.isAbstract(type) && (type.getClassLoader() != null || isFunction)
                && !type.isEnum() && !type.isAnnotation() && !Types.isInner(type) && !isSealed(type)
                && methods.size() <= MOST_METHODS
                && methods.stream().allMatch(method -> isInherited(method, visibility));
    }

    private static boolean isInherited(Executable member, Visibility visibility) {
        return Modifier.isProtected(member.getModifiers()) || visibility.allows(member);
    }

    private static boolean isSealed(Class<?> type) {
        try {
            return (Boolean) Class.class.getMethod("isSealed").invoke(type);
        } catch (ReflectiveOperationException beforeJava17) {
            return false;
        }
    }
}
