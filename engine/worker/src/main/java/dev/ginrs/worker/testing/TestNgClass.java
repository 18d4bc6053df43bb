package dev.ginrs.worker.testing;

import dev.ginrs.worker.Session;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.testng.annotations.Test;

/** What a class means to TestNG and to the other classes of its suite. */
final class TestNgClass {
    private static final String ANNOTATIONS = "org.testng.annotations.";
    private static final Map<String, TestNgClass> KNOWN = new ConcurrentHashMap<>();
    /** Apart from the tests' loaders, so that reading a class never counts as their using it. */
    private static final ClassLoader READER = Session.current().plainLoader(Collections.emptyMap());

    boolean holdsTests;
    /** Whether TestNG can make an instance without another class's factory. */
    boolean standsAlone;
    boolean dependsOnOthers;
    /** Its listeners, and the methods that it runs around a whole suite. Classes may inherit the same ones. */
    final Set<String> suiteDuties = new HashSet<>();
    /** The methods that it runs around a {@code <test>} or a group. */
    final Set<String> testDuties = new HashSet<>();

    private TestNgClass(String name) {
        try {
            Class<?> type = Class.forName(name, false, READER);
            if (!Modifier.isAbstract(type.getModifiers())) {
                Arrays.stream(type.getDeclaredConstructors()).forEach(constructor -> {
                    standsAlone |= constructor.getParameterCount() == 0 || constructor.getAnnotations().length > 0;
                    read(constructor);
                });
                readAll(type);
            }
        } catch (ClassNotFoundException | LinkageError broken) {
            // TestNG will name the cause.
            holdsTests = true;
            standsAlone = true;
        }
    }

    static TestNgClass named(String name) {
        return KNOWN.computeIfAbsent(name, TestNgClass::new);
    }

    private void readAll(Class<?> type) {
        if (type != null && type != Object.class) {
            read(type);
            Arrays.stream(type.getDeclaredMethods()).forEach(this::read);
            Arrays.stream(type.getInterfaces()).forEach(this::readAll);
            readAll(type.getSuperclass());
        }
    }

    private void read(AnnotatedElement element) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            String name = annotation.annotationType().getName();
            String kind = name.startsWith(ANNOTATIONS) ? name.substring(ANNOTATIONS.length()) : "";
            holdsTests |= kind.matches("Test|Factory");
            standsAlone |= kind.matches("Factory|Guice");
            if (kind.equals("Test")) {
                Test test = (Test) annotation;
                dependsOnOthers |= test.dependsOnGroups().length > 0
                        || Arrays.stream(test.dependsOnMethods()).anyMatch(method -> method.contains("."));
            } else if (kind.equals("Listeners")) {
                suiteDuties.add(annotation.toString());
            } else if (kind.matches("(Before|After)Suite|ObjectFactory")) {
                suiteDuties.add(element.toString());
            } else if (kind.matches("(Before|After)(Test|Groups)")) {
                testDuties.add(element.toString());
            }
        }
    }
}
