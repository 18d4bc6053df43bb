package dev.ginrs.worker.calls;

import java.lang.reflect.Field;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Knows which objects are the values of static final fields. It never causes a class to be initialised. */
final class Constants {
    private final Map<Object, Field> fields = new IdentityHashMap<>();
    private final Set<Class<?>> scanned = Collections.newSetFromMap(new IdentityHashMap<>());
    private final ClassLoader project;
    private final Predicate<Class<?>> isTest;

    Constants(ClassLoader project, Predicate<Class<?>> isTest) {
        this.project = project;
        this.isTest = isTest;
        scan(System.class);
    }

    /** Takes in the project's classes that were initialised since the last time. */
    void refresh() {
        Access.classesOf(project).forEach(this::scan);
    }

    /**
     * The field that holds the object, or null. Beyond the project, a constant is looked for in its own class and those
     * around it, and in the classes of the objects met before it, which include its holder.
     */
    Field holderOf(Object value) {
        for (Class<?> type = value.getClass(); type != null && !scanned.contains(type); type = type.getSuperclass()) {
            scan(type);
            if (Access.isJdk(type)) {
                scanOutermost(type.getName());
            }
        }
        return fields.get(value);
    }

    private void scanOutermost(String name) {
        int nested = name.indexOf('$');
        if (nested > 0 && !name.startsWith("[")) {
            Optional.ofNullable(Classes.find(name.substring(0, nested), project)).ifPresent(this::scan);
        }
    }

    private void scan(Class<?> type) {
        if (scanned.contains(type) || type.isArray() || !Access.isInitialised(type)) {
            return;
        }
        scanned.add(type);
        if (Classes.isLambda(type)) {
            return;
        }
        Field[] declared;
        try {
            declared = type.getDeclaredFields();
        } catch (LinkageError optionalDependencyMissing) {
            return;
        }
        for (Field field : declared) {
            if (Classes.isConstant(field) && !field.isSynthetic() && !field.getType().isPrimitive()) {
                Object value = Access.read(Access.open(field), null);
                if (value != null && (!isTest.test(type) || isSentinel(value))) {
                    fields.putIfAbsent(value, field);
                }
            }
        }
    }

    /** Other constants of tests are their data. A copy keeps the state that the call saw, and can be made again. */
    private static boolean isSentinel(Object value) {
        return value.getClass() == Object.class;
    }
}
