package dev.ginrs.worker.calls;

import dev.ginrs.worker.Session;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.function.Function;

/** Finds classes by name without initialising them, and says whose they are. */
public final class Classes {
    private static final Class<?>[] PRIMITIVES = {boolean.class, byte.class, char.class, short.class, int.class,
        long.class, float.class, double.class, void.class};

    private Classes() {
    }

    /** Takes a binary name or a primitive's name, which may be followed by pairs of brackets. */
    public static Class<?> named(String name, ClassLoader loader) throws ClassNotFoundException {
        if (name.endsWith("[]")) {
            return Array.newInstance(named(name.substring(0, name.length() - 2), loader), 0).getClass();
        }
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        return Class.forName(name, false, loader);
    }

    /** Returns null if the class is absent, or needs an optional library that is. */
    public static Class<?> find(String name, ClassLoader loader) {
        try {
            return named(name, loader);
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }

    /** Says whether the class belongs to the project's main code. */
    public static boolean isMain(Class<?> type) {
        return !Access.isJdk(type) && Session.current().classes().isMain(type.getName());
    }

    /** Says whether the class belongs to the project's tests. */
    public static boolean isTest(Class<?> type) {
        return Session.current().classBytes(type.getName()) != null && !isMain(type);
    }

    public static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    public static boolean isConstant(Field field) {
        return isStatic(field) && Modifier.isFinal(field.getModifiers());
    }

    public static boolean isAbstract(Class<?> type) {
        return Modifier.isAbstract(type.getModifiers());
    }

    public static boolean isLambda(Class<?> type) {
        return type.isSynthetic() && type.getName().contains(Lambdas.MARK);
    }

    /** Remembers a function of a class without keeping the class's loader alive. */
    public static <T> ClassValue<T> cache(Function<Class<?>, T> function) {
        return new ClassValue<T>() {
            @Override
            protected T computeValue(Class<?> type) {
                return function.apply(type);
            }
        };
    }
}
