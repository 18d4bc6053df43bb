package dev.ginrs.worker.calls;

import dev.ginrs.worker.Lists;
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

    private static final ClassValue<Layout> LAYOUTS = Classes.cache(Layout::new);

    private final List<Field> fields;
    private final MethodHandle[] setters;
    private final String signature;

    private Layout(Class<?> type) {
        List<Field> found = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            Arrays.stream(owner.getDeclaredFields())
                    .filter(field -> !Classes.isStatic(field) && !isCache(field))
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

    /** Returns fields that are already {@linkplain Access#open opened}. */
    public List<Field> fields() {
        return fields;
    }

    /** Finds a field that the class must have. */
    public Field field(String name) {
        return Lists.filter(fields, field -> field.getName().equals(name)).get(0);
    }

    /** Reads all the fields of an object, in the order of its layout. */
    public static Object[] values(Object owner) {
        List<Field> fields = of(owner.getClass()).fields;
        Object[] values = new Object[fields.size()];
        Arrays.setAll(values, i -> Access.read(fields.get(i), owner));
        return values;
    }

    public static void setValues(Object owner, Object[] values) {
        Layout layout = of(owner.getClass());
        for (int i = 0; i < values.length; i++) {
            layout.set(owner, i, values[i]);
        }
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

    /** Returns a text that is equal for two classes exactly when they have the same fields. */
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
