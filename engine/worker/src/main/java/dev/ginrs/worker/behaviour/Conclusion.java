package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.behaviour.code.Goal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a check found out about a variant. It travels as the engine's {@code Behaviour}. */
public final class Conclusion {
    private static final int LONGEST_TEXT = 600;
    private static final int LEAD = 80;

    public final Map<String, Object> fields = new LinkedHashMap<>();
    /** A comparison at the boundary could not overturn it. */
    boolean isFinal;
    final List<Goal> goals = new ArrayList<>();

    private Conclusion(String conclusion) {
        fields.put("verdict", conclusion);
    }

    static Conclusion same(int inputs, boolean proved) {
        return new Conclusion("same").with("inputs", inputs).with("known", proved ? "proved" : "observed");
    }

    public static Conclusion sameAtBoundary(int inputs) {
        return new Conclusion("same").with("inputs", inputs).with("known", "boundary");
    }

    public static Conclusion differs(String input, String original, String variant, boolean madeUp) {
        int agreed = 0;
        while (agreed < Math.min(original.length(), variant.length())
                && original.charAt(agreed) == variant.charAt(agreed)) {
            agreed++;
        }
        return new Conclusion("differs").with("input", excerpt(input, 0)).with("original", excerpt(original, agreed))
                .with("variant", excerpt(variant, agreed)).with("madeUp", madeUp).withTest(null);
    }

    public static Conclusion unchecked(String why) {
        return new Conclusion("unchecked").with("why", excerpt(why, 0));
    }

    public Conclusion withTest(Test test) {
        return with("test", test);
    }

    Conclusion finalIf(boolean condition) {
        isFinal = condition;
        return this;
    }

    /** The body of a test that passes on the original and fails on the variant, and the classes that it imports. */
    public static final class Test {
        final List<String> imports;
        final List<String> lines;

        public Test(List<String> imports, List<String> lines) {
            this.imports = imports;
            this.lines = lines;
        }
    }

    private Conclusion with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    /** Keeps the start of a long text, and the part from shortly before {@code focus}. */
    private static String excerpt(String text, int focus) {
        String kept = focus < LONGEST_TEXT - LEAD ? text
                : text.substring(0, LEAD) + " ... " + text.substring(focus - LEAD);
        return kept.length() <= LONGEST_TEXT ? kept : kept.substring(0, LONGEST_TEXT) + " ...";
    }
}
