package dev.ginrs.worker.testing;

import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** An application that a class of tests starts, and that outlives the class. */
public enum Container {
    QUARKUS("io.quarkus.test.junit.", "QuarkusTest"),
    SPRING("org.springframework.test.context.", "TestContext");

    private final String prefix;
    private final boolean present;

    Container(String prefix, String marker) {
        this.prefix = prefix;
        present = ClassLoader.getSystemResource((prefix + marker).replace('.', '/') + ".class") != null;
    }

    static boolean mayOccur() {
        return QUARKUS.present || SPRING.present;
    }

    /** Gives null for an ordinary class of tests. */
    public static Container of(String className, ClassLoader loader) {
        try {
            for (Container container : values()) {
                if (container.present && container.marks(Class.forName(className, false, loader), new HashSet<>())) {
                    return container;
                }
            }
        } catch (ClassNotFoundException | LinkageError | RuntimeException broken) {
            // Running the class will report it.
        }
        return null;
    }

    /** An annotation's text also names the runner or extension that it holds. */
    private boolean marks(Class<?> type, Set<Class<?>> seen) {
        if (type == null || type.getName().startsWith("java.") || !seen.add(type)) {
            return false;
        }
        Annotation[] annotations = type.getDeclaredAnnotations();
        Stream<Class<?>> related = Stream.of(
                Stream.<Class<?>>of(type.getSuperclass(), type.getDeclaringClass()),
                Arrays.stream(type.getInterfaces()),
                Arrays.stream(type.getDeclaredClasses()),
                Arrays.stream(annotations).<Class<?>>map(Annotation::annotationType)).flatMap(types -> types);
        return type.getName().startsWith(prefix)
                || Arrays.stream(annotations).anyMatch(annotation -> annotation.toString().contains(prefix))
                || related.anyMatch(other -> marks(other, seen));
    }
}
