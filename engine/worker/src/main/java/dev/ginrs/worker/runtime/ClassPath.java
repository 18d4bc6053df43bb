package dev.ginrs.worker.runtime;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Replaces project classes as loaders other than ours read them: the JVM's own, where tests share it with the
 * libraries or a runner such as Cucumber's turns to it, and those that tests make.
 */
public final class ClassPath implements ClassFileTransformer {
    private static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();

    private static volatile ClassStore classes;
    private static Instrumentation agent;
    private static boolean isInstalled;
    private static volatile Function<String, byte[]> definitions;
    private static volatile boolean runsTests;

    private ClassPath() {
    }

    /** The instrumentation is null in a JVM that has no agent. */
    public static void prepare(ClassStore project, Instrumentation instrumentation) {
        classes = project;
        agent = instrumentation;
    }

    /** Gives the JVM's own loader, as in the build. The definitions apply to the classes that it has yet to load. */
    public static ClassLoader defining(Function<String, byte[]> wanted) {
        runsTests = true;
        use(wanted);
        return LOADER;
    }

    /** While tests run in one of our loaders, any other gets the same classes. */
    public static void follow(ClassLoader loader) {
        if (loader instanceof ProjectLoader && agent != null) {
            use(((ProjectLoader) loader).definitions);
        }
    }

    public static void unfollow(ClassLoader loader) {
        if (loader instanceof ProjectLoader) {
            definitions = null;
        }
    }

    /** Whether the JVM's own loader has run project code for the tests. It keeps those classes for good. */
    public static boolean runsTests() {
        return runsTests;
    }

    private static synchronized void use(Function<String, byte[]> wanted) {
        if (!isInstalled) {
            isInstalled = true;
            agent.addTransformer(new ClassPath());
        }
        definitions = wanted;
    }

    @Override
    public byte[] transform(ClassLoader loader, String path, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        Function<String, byte[]> current = definitions;
        // Looking up one of the worker's classes could need that very class.
        if (current == null || loader == null || loader instanceof ProjectLoader || old != null || path == null
                || path.startsWith("dev/ginrs/worker/") || path.startsWith("dev/ginrs/shaded/")) {
            return null;
        }
        String name = path.replace('/', '.');
        if (loader != LOADER) {
            if (!Arrays.equals(bytes, classes.bytes(name))) {
                return null;
            }
            Loaders.showWorkerTo(loader);
        } else if (!runsTests) {
            if (classes.bytes(name) == null || isForFramework()) {
                return null;
            }
            runsTests = true;
        }
        return current.apply(name);
    }

    /** JUnit 4 looks a class of tests up by its name, and a framework may itself be built on the project. */
    private static boolean isForFramework() {
        String caller = null;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (name.equals("org.junit.runner.Description")) {
                return true;
            }
            if (caller == null && !Guests.isIn(name, Guests.JDK)) {
                caller = name;
            }
        }
        return caller == null || Guests.isIn(caller, Guests.FRAMEWORKS) || classes.isMain(caller);
    }
}
