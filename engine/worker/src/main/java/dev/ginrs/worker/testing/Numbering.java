package dev.ginrs.worker.testing;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Makes ids such as {@code pkg.FooTest.adds#2} from the order of tests, since their names may differ between runs. */
final class Numbering {
    private static final Pattern BRACKET = Pattern.compile("[\\[(]");

    private final Map<String, Integer> invocations = new HashMap<>();

    String next(String owner, String method) {
        String name = owner + "." + method;
        return name + "#" + invocations.merge(name, 1, Integer::sum);
    }

    /** A display name usually begins with the method's name, and goes on with parameters in brackets. */
    static String methodIn(String displayName) {
        String start = BRACKET.split(displayName, 2)[0];
        return start.isEmpty() ? "test" : start.trim();
    }
}
