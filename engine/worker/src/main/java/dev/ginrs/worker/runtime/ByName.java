package dev.ginrs.worker.runtime;

import java.util.Arrays;
import java.util.Comparator;

/** Called by {@code java.lang.Class}. A lambda would not do, since linking one uses reflection. */
public final class ByName implements Comparator<Object> {
    private ByName() {
    }

    public static void sort(Object[] members) {
        Arrays.sort(members, new ByName());
    }

    @Override
    public int compare(Object one, Object other) {
        return one.toString().compareTo(other.toString());
    }
}
