package dev.ginrs.worker.calls;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The instance fields that hold a class's state, inherited ones included, in an order that is the same in any JVM. */
public final class Layout {
    /** Fields that the JDK fills on demand or the JVM owns. They are no part of an object's state. */
    private static final List<String> CACHES = Arrays.asList(
            "java.lang.Throwable.backtrace", "java.lang.Throwable.depth", "java.lang.Throwable.stackTrace",
            "java.math.BigDecimal.stringCache", "java.math.BigDecimal.precision");
    private static final List<String> MAP_VIEWS = Arrays.asList("keySet", "values", "entrySet", "navigableKeySet");

    private static final ClassValue<Layout> LAYOUTS = new ClassValue<Layout>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return new Layout(type);
        }
    };

    private final List<Field> fields;
    private final MethodHandle[] setters;
    private final String signature;

    private Layout(Class<?> type) {
        List<Field> found = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Arrays.stream(owner.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && !isCache(field))
                    .sorted(Comparator.comparing(Field::getName))
                    .forEach(field -> found.add(Access.open(field)));
        }
        fields = Collections.unmodifiableList(found);
        setters = new MethodHandle[found.size()];
        signature = found.stream().map(field -> field.getType().getName() + " " + field.getName())
                .collect(Collectors.joining(","));
    }

    public static Layout of(Class<?> type) {
        return LAYOUTS.get(type);
    }

    /** Already {@linkplain Access#open opened}. */
    public List<Field> fields() {
        return fields;
    }

    public Object get(Object owner, int field) {
        return Access.read(fields.get(field), owner);
    }

    /** Sets any field, also a final one of a record or a lambda, which reflection refuses. */
    public void set(Object owner, int field, Object value) {
        try {
            if (setters[field] == null) {
                Field declared = fields.get(field);
                setters[field] = Access.LOOKUP
                        .findSetter(declared.getDeclaringClass(), declared.getName(), declared.getType())
                        .asType(MethodType.methodType(void.class, Object.class, Object.class));
            }
            setters[field].invokeExact(owner, value);
        } catch (Throwable e) {
            throw Access.unchecked(e);
        }
    }

    /** Equal for two classes exactly when they have the same fields. */
    String signature() {
        return signature;
    }

    private static boolean isCache(Field field) {
        Class<?> owner = field.getDeclaringClass();
        boolean view = Map.class.isAssignableFrom(owner) && MAP_VIEWS.contains(field.getName())
                && !Modifier.isFinal(field.getModifiers());
        return Access.isJdk(owner) && (view || CACHES.contains(owner.getName() + "." + field.getName()));
    }
}
