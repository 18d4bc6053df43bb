package dev.ginrs.worker.testing;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Chooses by JUnit 4 categories or TestNG groups, in Surefire's syntax: {@code Fast AND NOT (Db || net.*)}. */
final class Groups {
    private static final Pattern TOKEN = Pattern.compile("&&?|\\|\\|?|[!(),]|[^\\s&|!(),]+");

    private final List<String> included;
    private final List<String> excluded;

    Groups(List<String> included, List<String> excluded) {
        this.included = included;
        this.excluded = excluded;
    }

    /** Whether any test could be left out. */
    boolean narrow() {
        return !included.isEmpty() || !excluded.isEmpty();
    }

    /** Whether each is a name or a pattern, with no operator. */
    boolean arePlain() {
        return Stream.concat(included.stream(), excluded.stream()).allMatch(text -> tokens(text).size() == 1);
    }

    boolean admit(Collection<String> names) {
        return (included.isEmpty() || included.stream().anyMatch(text -> either(tokens(text), names)))
                && excluded.stream().noneMatch(text -> either(tokens(text), names));
    }

    private static Deque<String> tokens(String text) {
        Deque<String> tokens = new ArrayDeque<>();
        for (Matcher token = TOKEN.matcher(text); token.find();) {
            tokens.add(token.group());
        }
        return tokens;
    }

    private static boolean either(Deque<String> tokens, Collection<String> names) {
        boolean holds = both(tokens, names);
        while (take(tokens, "OR", "||", "|", ",")) {
            holds |= both(tokens, names);
        }
        return holds;
    }

    private static boolean both(Deque<String> tokens, Collection<String> names) {
        boolean holds = single(tokens, names);
        while (take(tokens, "AND", "&&", "&")) {
            holds &= single(tokens, names);
        }
        return holds;
    }

    private static boolean single(Deque<String> tokens, Collection<String> names) {
        if (take(tokens, "NOT", "!")) {
            return !single(tokens, names);
        }
        if (take(tokens, "(")) {
            boolean holds = either(tokens, names);
            take(tokens, ")");
            return holds;
        }
        String wanted = tokens.isEmpty() ? "" : tokens.poll().replaceFirst("\\.class$", "");
        return names.stream().anyMatch(name -> matches(name, wanted));
    }

    private static boolean take(Deque<String> tokens, String... spellings) {
        return Stream.of(spellings).anyMatch(spelling -> spelling.equalsIgnoreCase(tokens.peek()))
                && tokens.poll() != null;
    }

    private static boolean matches(String name, String wanted) {
        try {
            return name.equals(wanted) || name.endsWith("." + wanted) || name.matches(wanted);
        } catch (PatternSyntaxException onlyAName) {
            return false;
        }
    }
}
