package dev.ginrs.worker.runtime;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.function.Function;

/** Replaces project classes as the JVM's own loader reads them, so that they share it with the libraries. */
public final class ClassPath implements ClassFileTransformer {
    private static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();
    private static ClassPath installed;

    private volatile Function<String, byte[]> definitions = name -> null;

    private ClassPath() {
    }

    public static synchronized ClassLoader defining(Function<String, byte[]> definitions, Instrumentation agent) {
        if (installed == null) {
            installed = new ClassPath();
            agent.addTransformer(installed);
        }
        installed.definitions = definitions;
        return LOADER;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        // Looking up one of the worker's classes could need that very class.
        if (loader != LOADER || old != null || name == null || name.startsWith("dev/ginrs/worker/")) {
            return null;
        }
        return definitions.apply(name.replace('/', '.'));
    }
}
