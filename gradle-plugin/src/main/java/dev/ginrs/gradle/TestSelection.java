package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Turns a Test task's filter into the engine's patterns. Gradle matches a filter against {@code Class} and against
 * {@code Class.method}, with the package unless the filter starts with a capital, and {@code *} matches any text.
 */
final class TestSelection {
    private static final String ANY_METHOD = ".*";
    private static final Pattern NAMED_CLASS = Pattern.compile("(?!.*\\$\\d)[^-]*\\.class");

    private final List<String> includes = new ArrayList<>();
    private final List<String> excludes = new ArrayList<>();

    TestSelection(Collection<?> includes, Collection<?> excludes) {
        // The engine chooses methods, and not single invocations such as `add[1]`.
        includes.forEach(filter -> this.includes.add(filter.toString().replaceFirst("\\[.*", "")));
        excludes.forEach(filter -> this.excludes.add(filter.toString()));
    }

    /** Takes the paths that the task's {@code include} and {@code exclude} let through. */
    void addTo(Request.TestRun run, Collection<String> files) {
        List<String> classes = files.stream().filter(file -> NAMED_CLASS.matcher(file).matches())
                .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.')).collect(Collectors.toList());
        run.includes.addAll(patterns(classes, includes.isEmpty() ? Collections.singletonList("*") : includes));
        run.excludes.addAll(patterns(classes, excludes));
        for (String filter : excludes) {
            String start = !filter.isEmpty() && Character.isUpperCase(filter.charAt(0)) ? "(?:.*\\.)?" : "";
            run.excludedTests.add(start + escape(filter).replace(escape("*"), ".*") + "(?:\\.[^.]*)?");
        }
        if (run.includes.isEmpty()) {
            run.excludes.add("**/*");
        }
    }

    /** Classes share a pattern with their neighbours, since the engine tries every pattern on every class. */
    private static List<String> patterns(List<String> classes, List<String> filters) {
        Map<String, StringJoiner> patterns = new TreeMap<>();
        for (String name : classes) {
            Set<String> methods = new TreeSet<>();
            filters.forEach(filter -> methods.addAll(methods(filter, name)));
            if (!methods.isEmpty()) {
                int simple = name.lastIndexOf('.') + 1;
                String start = "%regex[" + escape(name.substring(0, simple).replace('.', '/')) + "(?:";
                String end = ")\\.class" + (methods.contains(ANY_METHOD) ? "" : "#" + String.join("|", methods)) + "]";
                patterns.computeIfAbsent(start + end, key -> new StringJoiner("|", start, end))
                        .add(escape(name.substring(simple)));
            }
        }
        return patterns.values().stream().map(StringJoiner::toString).collect(Collectors.toList());
    }

    /** Regular expressions for the methods of a class that a filter matches: what is left of it after the class. */
    private static List<String> methods(String filter, String className) {
        boolean isSimple = !filter.isEmpty() && Character.isUpperCase(filter.charAt(0));
        String name = isSimple ? className.substring(className.lastIndexOf('.') + 1) : className;
        List<String> methods = new ArrayList<>();
        if (positionsAfter(filter, name).get(filter.length())) {
            methods.add(ANY_METHOD);
        }
        positionsAfter(filter, name + ".").stream().mapToObj(filter::substring)
                .filter(rest -> !rest.isEmpty() && !rest.contains("."))
                .forEach(rest -> methods.add(escape(rest).replace(escape("*"), ".*")));
        return methods;
    }

    /** The places in a filter at which matching can stand once it has read some text. */
    private static BitSet positionsAfter(String filter, String text) {
        BitSet positions = new BitSet();
        reach(filter, 0, positions);
        for (char read : text.toCharArray()) {
            BitSet next = new BitSet();
            positions.stream().filter(at -> at < filter.length()).forEach(at -> {
                if (filter.charAt(at) == '*') {
                    reach(filter, at, next);
                } else if (filter.charAt(at) == read) {
                    reach(filter, at + 1, next);
                }
            });
            positions = next;
        }
        return positions;
    }

    private static void reach(String filter, int position, BitSet positions) {
        positions.set(position);
        if (filter.startsWith("*", position)) {
            reach(filter, position + 1, positions);
        }
    }

    /** In a form that Java and Rust both read, and without the commas and hashes that divide patterns. */
    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(point -> {
            boolean isPlain = Character.isLetterOrDigit(point) || point == '_' || point == '/';
            escaped.append(isPlain ? new String(Character.toChars(point)) : String.format("\\x{%x}", point));
        });
        return escaped.toString();
    }
}
