package dev.ginrs.worker.runtime;

import java.security.SecureClassLoader;
import java.util.function.Function;

/** Defines its own copy of each project class, and so its own statics. Libraries and resources come from its parent. */
public final class ProjectLoader extends SecureClassLoader {
    static {
        registerAsParallelCapable();
    }

    final Function<String, byte[]> definitions;
    private final ClassStore classes;

    public ProjectLoader(Function<String, byte[]> definitions, ClassStore classes) {
        super(getSystemClassLoader());
        this.definitions = definitions;
        this.classes = classes;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] bytes = name.startsWith("java.") ? null : definitions.apply(name);
        if (bytes == null) {
            return getParent().loadClass(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            definePackageOf(name);
            return defineClass(name, bytes, 0, bytes.length, classes.codeSource(name));
        }
    }

    /** Java 8 leaves this to the loader. */
    @SuppressWarnings("deprecation")
    private synchronized void definePackageOf(String className) {
        int dot = className.lastIndexOf('.');
        if (dot > 0 && getPackage(className.substring(0, dot)) == null) {
            definePackage(className.substring(0, dot), null, null, null, null, null, null, null);
        }
    }
}
