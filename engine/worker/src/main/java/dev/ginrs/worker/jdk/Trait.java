package dev.ginrs.worker.jdk;

import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/** Something that a method of the JDK does. The resource {@code methods.txt} explains each and lists its methods. */
public enum Trait {
    PURE, TOTAL, READ_ONLY, RESIZES, IDEMPOTENT, SELF_CONTAINED, TOUCHES_RUNTIME, OBSERVABLE, SHOWS_IN_CONTENT,
    READS_PLATFORM, CHANGES_PLATFORM,
    SETS_DEFAULT, BLOCKS, COSTLY, NEEDS_GUARD,

    ASKS_SIZE, LOOKS_UP, COLLECTION_QUERY, COLLECTION_CONTRACT, BUILDER_QUERY, HIDES_RECEIVER, IGNORES_ORDER, CHAINS,
    CHANGES_RECEIVER, MAKES_SELF_CHANGING_MAP, COPIES_INTO_ARRAY, FILLS_ARRAY, FILLS_TEXT, GIVES_VIEW, GIVES_COPY,
    CONSUMES_ARGUMENT, WALKS, READS_WHOLE, SHOWS_ORDER, MAKES_SALTED_TABLE, SIZES_HASH_TABLE, READS_ELEMENT, SEARCHES,

    STREAM_QUERY, SHORT_CIRCUITS, ONLY_CALLS_FUNCTION, RUNS_FUNCTION_AT_ONCE, DEFERS_FUNCTION,

    SYNCHRONISES, RUNS_IN_PARALLEL, THREAD_SAFE, MAKES_PLAIN_COLLECTION, COMPOUND,

    INTERNS, USES_IDENTITY, COMPARES_VALUES, STOPS_AT_DIFFERENCE, COMPARES_IN_CONSTANT_TIME, KEEPS_VALUE, UNBOXES,
    CONCATENATES,

    FINDS_METHOD, FINDS_FIELD, FINDS_CONSTRUCTOR, FINDS_CLASS, REFLECTION_TOOL, SELECTS_MEMBERS, RUNS_BY_NAME,

    LOCALE_SENSITIVE, READS_DEFAULT_LOCALE, READS_DEFAULT_ZONE, MAY_READ_DEFAULTS, DATE_SENSITIVE, CASE_SENSITIVE,
    CHARACTER_SENSITIVE, NUMERAL_SENSITIVE, ROUNDING_SENSITIVE, HASH_SENSITIVE;

    private static final String EXCEPT = "except ";

    private final List<Predicate<String>> rows = new ArrayList<>();
    private final List<Predicate<String>> exceptions = new ArrayList<>();

    static {
        try (Scanner table = new Scanner(Trait.class.getResourceAsStream("methods.txt"), "UTF-8")) {
            Trait current = null;
            while (table.hasNextLine()) {
                String line = table.nextLine();
                if (line.matches("\\[\\w+]")) {
                    current = valueOf(line.substring(1, line.length() - 1));
                } else if (line.startsWith(EXCEPT)) {
                    current.exceptions.add(row(line.substring(EXCEPT.length())));
                } else if (!line.isEmpty() && !line.startsWith("#")) {
                    current.rows.add(row(line));
                }
            }
        }
    }

    /** Takes a method as {@code java.lang.String#indexOf(java.lang.String,int)}. */
    public boolean includes(String method) {
        return anyHolds(rows, method) && !anyHolds(exceptions, method);
    }

    /** Takes a method as bytecode names it. */
    public boolean includes(String owner, String name, String descriptor) {
        String parameters = !descriptor.startsWith("(") ? ""
                : Stream.of(Type.getArgumentTypes(descriptor)).map(Type::getClassName).collect(Collectors.joining(","));
        return includes(owner.replace('/', '.') + "#" + name + "(" + parameters + ")");
    }

    /** Whether it includes the methods of this name in every class. */
    public boolean includesName(String name) {
        return includes("", name, "");
    }

    /** Whether it includes the whole of a class. */
    public boolean includesClass(String owner) {
        return includes(owner, "", "");
    }

    private static boolean anyHolds(List<Predicate<String>> rows, String method) {
        return rows.stream().anyMatch(row -> row.test(method));
    }

    private static Predicate<String> row(String text) {
        if (text.startsWith("+ ")) {
            return valueOf(text.substring(2))::includes;
        }
        String[] sides = text.split(": ");
        Pattern methods = Pattern.compile(regex(sides[0]) + "#" + regex(sides[1]) + "(\\(.*)?");
        return method -> methods.matcher(method).matches();
    }

    /** Matches what any of some globs does. Spaces part them. */
    private static String regex(String globs) {
        String quoted = globs.replaceAll("[.$()\\[\\]]", "\\\\$0");
        return "(" + quoted.replace(' ', '|').replace('{', '(').replace('}', ')').replace("**", "[^#]{0,}")
                .replace("*", "[\\w<>]*") + ")";
    }
}
