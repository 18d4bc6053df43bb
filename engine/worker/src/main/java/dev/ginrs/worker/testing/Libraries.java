package dev.ginrs.worker.testing;

import dev.ginrs.worker.runtime.ClassStore;
import java.net.URL;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Charges a thread's time to the library that it is in. The JDK's code counts for whoever called it. */
final class Libraries {
    private static final Pattern JAR = Pattern.compile("([^/]+?)(-\\d[^/]*)?\\.jar!");
    private static final Pattern NETWORK = Pattern.compile("(java\\.net|sun\\.nio\\.ch)\\..*");
    private static final Pattern PASSED_OVER = Pattern.compile("(java|jdk|sun|com\\.sun|dev\\.ginrs)\\..*");

    static final class Library {
        final String name;
        long nanos;
        /** So much of that time went to waiting for a socket, a lock, another thread or the clock. */
        long waitingNanos;

        Library(String name) {
            this.name = name;
        }
    }

    private final ClassStore classes;
    private final Map<String, Library> byName = new HashMap<>();
    /** A class that counts for its caller has an empty name. */
    private final Map<String, String> names = new HashMap<>();

    Libraries(ClassStore classes) {
        this.classes = classes;
    }

    void charge(StackTraceElement[] stack, Thread.State state, long nanos) {
        for (StackTraceElement frame : stack) {
            String name = names.computeIfAbsent(frame.getClassName(), this::libraryOf);
            if (!name.isEmpty()) {
                Library library = byName.computeIfAbsent(name, Library::new);
                boolean waits = state != Thread.State.RUNNABLE
                        || stack[0].isNativeMethod() && NETWORK.matcher(stack[0].getClassName()).matches();
                library.nanos += nanos;
                library.waitingNanos += waits ? nanos : 0;
                return;
            }
        }
    }

    Collection<Library> all() {
        return byName.values();
    }

    private String libraryOf(String type) {
        if (PASSED_OVER.matcher(type).matches()) {
            return "";
        } else if (classes.bytes(type) != null) {
            return classes.isMain(type) ? "the project" : "the tests";
        }
        URL file = ClassLoader.getSystemResource(type.replace('.', '/') + ".class");
        Matcher jar = JAR.matcher(String.valueOf(file));
        return jar.find() ? jar.group(1) : "";
    }
}
