package dev.ginrs.worker.testing;

import java.util.HashMap;
import java.util.Map;

/** Makes ids such as {@code pkg.FooTest.adds#2} from the order of tests, since their names may differ between runs. */
final class Numbering {
    private final Map<String, Integer> invocations = new HashMap<>();

    String next(String owner, String method) {
        String name = owner + "." + method;
        return name + "#" + invocations.merge(name, 1, Integer::sum);
    }

    /** A display name usually begins with the method's name, and goes on with parameters in brackets. */
    static String methodIn(String displayName) {
        int end = 0;
        while (end < displayName.length() && displayName.charAt(end) != '[' && displayName.charAt(end) != '(') {
            end++;
        }
        return end == 0 ? "test" : displayName.substring(0, end).trim();
    }
}
