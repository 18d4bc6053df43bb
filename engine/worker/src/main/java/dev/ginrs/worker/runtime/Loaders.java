package dev.ginrs.worker.runtime;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Lets a test's own class loader find the probes and guards that its classes call. It is on the boot class path. */
public final class Loaders {
    private static final Map<ClassLoader, Boolean> SHOWN = Collections.synchronizedMap(new WeakHashMap<>());

    private Loaders() {
    }

    public static void showWorkerTo(ClassLoader loader) {
        SHOWN.put(loader, true);
    }

    /** The loader that is to answer in the place of the one that was asked for a class. */
    public static ClassLoader answering(ClassLoader asked, String name) {
        return name != null && name.startsWith("dev.ginrs.worker.") && SHOWN.containsKey(asked)
                ? ClassLoader.getSystemClassLoader() : asked;
    }
}
