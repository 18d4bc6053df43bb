package dev.ginrs.worker.inputs;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Answers questions about reflected types and members that every maker of inputs has. */
public final class Types {
    private Types() {
    }

    public static Class<?> raw(Type type) {
        Type bound = bound(type);
        if (bound instanceof GenericArrayType) {
            return Array.newInstance(raw(((GenericArrayType) bound).getGenericComponentType()), 0).getClass();
        }
        return (Class<?>) (bound instanceof ParameterizedType ? ((ParameterizedType) bound).getRawType() : bound);
    }

    /** Returns the upper bound of a variable or wildcard, and any other type as it is. */
    public static Type bound(Type type) {
        if (type instanceof WildcardType) {
            return bound(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }

    public static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** Returns the generic types of the parameters, or the erased ones if the compiler added a parameter of its own. */
    public static List<Type> parameters(Executable executable) {
        Type[] generic = executable.getGenericParameterTypes();
        boolean complete = generic.length == executable.getParameterCount();
        return Arrays.asList(complete ? generic : executable.getParameterTypes());
    }

    /** Lists the type itself, and then each of its supertypes once. */
    public static Stream<Class<?>> supertypes(Class<?> type) {
        Stream<Class<?>> direct = Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), direct.filter(Objects::nonNull).flatMap(Types::supertypes)).distinct();
    }

    /** Returns the type of the value that a field holds, a method returns or a constructor makes. */
    public static Type result(Member member) {
        return member instanceof Field ? ((Field) member).getGenericType()
                : member instanceof Method ? ((Method) member).getGenericReturnType() : member.getDeclaringClass();
    }

    /** Says whether the constructors take an enclosing instance, which source does not write as an argument. */
    public static boolean isInner(Class<?> type) {
        return type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
    }

    /** Lists the declared constructors, those with the fewest parameters first, alike in every JVM. */
    public static Stream<Constructor<?>> simplestConstructors(Class<?> type) {
        return Stream.of(type.getDeclaredConstructors()).filter(constructor -> !constructor.isSynthetic())
                .sorted(Comparator.<Constructor<?>>comparingInt(Constructor::getParameterCount)
                        .thenComparing(Constructor::toString));
    }

    public static boolean haveSameSignature(Executable one, Executable other) {
        return one.getName().equals(other.getName())
                && Arrays.equals(one.getParameterTypes(), other.getParameterTypes());
    }
}
