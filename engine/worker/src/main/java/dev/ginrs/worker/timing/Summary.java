package dev.ginrs.worker.timing;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Snapshotter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Sums up values in one line. It runs none of the project's code. */
final class Summary {
    private static final int MOST_KINDS = 4;
    private static final int LONGEST_EXAMPLE = 60;

    private Summary() {
    }

    static String of(List<Object> values) {
        List<String> parts = new ArrayList<>();
        Map<String, Long> kinds =
                values.stream().collect(Collectors.groupingBy(Summary::kindOf, TreeMap::new, Collectors.counting()));
        parts.add(kinds.entrySet().stream().sorted(Comparator.comparing(kind -> -kind.getValue())).limit(MOST_KINDS)
                .map(kind -> kind.getKey() + (kinds.size() > 1 ? " " + percent(kind.getValue(), values.size()) : ""))
                .collect(Collectors.joining(", ")));

        List<Object> sized = Lists.filter(values, Summary::hasLength);
        if (!sized.isEmpty()) {
            parts.add("length " + range(Lists.map(sized, Scaling::length)));
        }
        List<Object> numbers = Lists.filter(values, value -> value instanceof Number && Snapshotter.isBox(value));
        if (!numbers.isEmpty()) {
            parts.add("from " + range(Lists.map(numbers, Number.class::cast)));
        }
        List<Object> texts = Lists.filter(values, value -> value instanceof String || value instanceof Character);
        if (!texts.isEmpty()) {
            long ascii = texts.stream().filter(text -> text.toString().chars().allMatch(c -> c < 128)).count();
            parts.add(percent(ascii, texts.size()) + " all ASCII");
        }
        return String.join("; ", parts);
    }

    static String example(Object value) {
        if (value instanceof String && ((String) value).length() > LONGEST_EXAMPLE) {
            return Literals.of(((String) value).substring(0, LONGEST_EXAMPLE)) + "...";
        } else if (value instanceof String || value != null && Snapshotter.isBox(value)) {
            return Literals.of(value);
        }
        return kindOf(value) + (hasLength(value) ? " of " + Scaling.length(value) : "");
    }

    private static String kindOf(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        return value instanceof Enum ? ((Enum<?>) value).name() : Literals.simpleName(value.getClass().getTypeName());
    }

    private static boolean hasLength(Object value) {
        return value != null && (value.getClass().isArray() || Access.isJdk(value.getClass())
                && (value instanceof CharSequence || value instanceof Collection || value instanceof Map));
    }

    private static String range(List<? extends Number> numbers) {
        numbers.sort(Comparator.comparingDouble(Number::doubleValue));
        int count = numbers.size();
        return numbers.get(0) + " to " + numbers.get(count - 1) + ", median " + numbers.get(count / 2);
    }

    private static String percent(long count, int total) {
        return Math.round(100.0 * count / total) + "%";
    }
}
