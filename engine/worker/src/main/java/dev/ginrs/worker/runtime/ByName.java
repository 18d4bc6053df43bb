package dev.ginrs.worker.runtime;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;

/** Called by {@code java.lang.Class}. A lambda would not do, since linking one uses reflection. */
public final class ByName implements Comparator<Object> {
    /** For a class's name, the classes that its methods take, return or throw. */
    public static final Map<String, SortedSet<String>> SIGNATURES = new ConcurrentHashMap<>();

    private ByName() {
    }

    public static void loadSignatures(Class<?> type) {
        for (String name : SIGNATURES.getOrDefault(type.getName(), Collections.emptySortedSet())) {
            try {
                Class.forName(name, false, type.getClassLoader());
            } catch (ClassNotFoundException | LinkageError ignored) {
                // The JVM reports it if it needs the class.
            }
        }
    }

    public static void sort(Object[] members) {
        Arrays.sort(members, new ByName());
    }

    @Override
    public int compare(Object one, Object other) {
        return one.toString().compareTo(other.toString());
    }
}
