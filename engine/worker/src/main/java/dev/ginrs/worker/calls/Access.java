package dev.ginrs.worker.calls;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;

/**
 * Reaches private state through the JDK's own trusted lookup. Unlike {@code --add-opens}, that leaves the project's
 * code with exactly the access that it has in its build.
 */
public final class Access {
    /** This lookup may use any member of any class. */
    public static final Lookup LOOKUP;

    private static final MethodHandle SET_OVERRIDE;
    private static final MethodHandle ALLOCATE;
    private static final MethodHandle SHOULD_BE_INITIALIZED;
    private static final MethodHandle CLASSES;

    static {
        try {
            Class<?> exported = Class.forName("sun.misc.Unsafe");
            Field instance = exported.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            Field trusted = Class.forName(Lookup.class.getName()).getDeclaredField("IMPL_LOOKUP");
            LOOKUP = (Lookup) exported.getMethod("getObject", Object.class, long.class).invoke(unsafe,
                    exported.getMethod("staticFieldBase", Field.class).invoke(unsafe, trusted),
                    exported.getMethod("staticFieldOffset", Field.class).invoke(unsafe, trusted));

            Class<?> internal = isJava8() ? exported : Class.forName("jdk.internal.misc.Unsafe");
            Object internalUnsafe = LOOKUP.findStaticGetter(internal, "theUnsafe", internal).invoke();
            ALLOCATE = LOOKUP.bind(internalUnsafe, "allocateInstance",
                    MethodType.methodType(Object.class, Class.class));
            SHOULD_BE_INITIALIZED = LOOKUP.bind(internalUnsafe, "shouldBeInitialized",
                    MethodType.methodType(boolean.class, Class.class));
            SET_OVERRIDE = LOOKUP.findSetter(AccessibleObject.class, "override", boolean.class);
            CLASSES = classesGetter().asType(MethodType.methodType(List.class, ClassLoader.class));
        } catch (Throwable e) {
            throw new IllegalStateException("this JDK gives no access to objects' fields", e);
        }
    }

    private Access() {
    }

    /** Does what {@code setAccessible(true)} does, whatever the member's module. */
    public static <T extends AccessibleObject> T open(T member) {
        try {
            SET_OVERRIDE.invokeExact((AccessibleObject) member, true);
            return member;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Returns the value of a field that was {@linkplain #open opened}; the owner is null for a static one. */
    public static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw unchecked(e);
        }
    }

    public static Object readStatic(Class<?> owner, String field) throws NoSuchFieldException {
        return read(open(owner.getDeclaredField(field)), null);
    }

    /** Returns an instance on which no constructor has run. */
    public static Object allocate(Class<?> type) {
        try {
            return (Object) ALLOCATE.invokeExact(type);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Says whether the class's static initialiser has ended, so that reading its statics runs no code. */
    public static boolean isInitialised(Class<?> type) {
        try {
            return !(boolean) SHOULD_BE_INITIALIZED.invokeExact(type);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Returns the classes that a loader has defined so far, oldest first. */
    public static List<Class<?>> classesOf(ClassLoader loader) {
        try {
            List<?> live = (List<?>) CLASSES.invokeExact(loader);
            List<Class<?>> classes = new ArrayList<>();
            synchronized (live) {
                live.forEach(type -> classes.add((Class<?>) type));
            }
            return classes;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
    }

    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error) {
            throw (Error) thrown;
        }
        return thrown instanceof RuntimeException ? (RuntimeException) thrown : new IllegalStateException(thrown);
    }

    private static boolean isJava8() {
        return System.getProperty("java.specification.version").equals("1.8");
    }

    private static MethodHandle classesGetter() throws ReflectiveOperationException {
        try {
            return LOOKUP.findGetter(ClassLoader.class, "classes", ArrayList.class);
        } catch (NoSuchFieldException olderJdk) {
            return LOOKUP.findGetter(ClassLoader.class, "classes", Vector.class);
        }
    }
}
