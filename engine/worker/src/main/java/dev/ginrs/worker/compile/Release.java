package dev.ginrs.worker.compile;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileManager.Location;

/**
 * The JDK's classes as {@code --release} shows them, kept open. Given that option, javac reads the index of all
 * releases anew for every task, which costs more than compiling dozens of methods.
 */
final class Release {
    private static final String OPTION = "--release";
    private static final String INTERNALS = "com.sun.tools.javac.platform.";
    /** A file manager serves one thread. */
    private static final ThreadLocal<Map<String, Optional<JavaFileManager>>> OPEN =
            ThreadLocal.withInitial(HashMap::new);

    /** The given arguments, with the language level in the place of the release. */
    final List<String> arguments;
    private final JavaFileManager platform;

    private Release(List<String> arguments, JavaFileManager platform) {
        this.arguments = arguments;
        this.platform = platform;
    }

    /** It is empty if the arguments name no release, or this javac does not give out its classes. */
    static Optional<Release> namedIn(List<String> given) {
        List<String> arguments = new ArrayList<>();
        for (String argument : given) {
            arguments.addAll(Arrays.asList(argument.split("=", argument.startsWith(OPTION + "=") ? 2 : 1)));
        }
        int at = arguments.indexOf(OPTION);
        if (at < 0 || at != arguments.lastIndexOf(OPTION)) {
            return Optional.empty();
        }
        String number = arguments.get(at + 1);
        arguments.set(at, "-source");
        arguments.addAll(Arrays.asList("-target", number));
        return OPEN.get().computeIfAbsent(number, Release::open).map(platform -> new Release(arguments, platform));
    }

    /** Takes the JDK's locations from the release and all else from {@code files}, as javac itself does. */
    JavaFileManager over(JavaFileManager files) {
        Class<?>[] types = {JavaFileManager.class};
        // It is a proxy because the methods for modules came with Java 9.
        return (JavaFileManager) Proxy.newProxyInstance(Release.class.getClassLoader(), types, (self, method, all) -> {
            boolean inPlatform = all != null && all[0] instanceof Location && platform.hasLocation((Location) all[0]);
            try {
                return method.invoke(inPlatform ? platform : files, all);
            } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
            }
        });
    }

    private static Optional<JavaFileManager> open(String number) {
        try {
            Object description = Class.forName(INTERNALS + "PlatformUtils")
                    .getMethod("lookupPlatformDescription", String.class).invoke(null, number);
            return description == null ? Optional.empty() : Optional.of((JavaFileManager)
                    Class.forName(INTERNALS + "PlatformDescription").getMethod("getFileManager").invoke(description));
        } catch (ReflectiveOperationException otherInternals) {
            return Optional.empty();
        }
    }
}
