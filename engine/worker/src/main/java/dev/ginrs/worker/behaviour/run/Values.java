package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Resources;
import dev.ginrs.worker.calls.Snapshotter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Sorts objects into plain values, objects whose fields are their state, and those that cannot be looked into. */
public final class Values {
    private static final Pattern PRINTABLE = Pattern.compile("java\\.(math\\.\\w+|time\\.\\w+|io\\.File|net\\.URI"
            + "|util\\.(UUID|Locale|Currency|regex\\.Pattern)|time\\.format\\.DateTimeFormatter)");
    private static final Pattern SEALED_OFF = Pattern.compile("(?i).*\\.(logging|log4j|slf4j|logback)\\..*"
            + "|java\\.security\\.Provider.*|sun\\.security\\.provider\\.Sun|java\\.io\\.PrintStream");

    enum Sort { VALUE, OPAQUE, STRUCTURE }

    private static final ClassValue<Sort> SORTS = Classes.cache(Values::sortOfClass);

    private static final int DEEPEST_KEY = 4;
    private static final ClassValue<Boolean> OVERRIDES_HASH = Classes.cache(Values::overridesHash);

    private Values() {
    }

    public static boolean isPlain(Object value) {
        return sortOf(value) == Sort.VALUE;
    }

    static Sort sortOf(Object value) {
        if (value == null || value instanceof String || Snapshotter.isBox(value)) {
            return Sort.VALUE;
        }
        Sort sort = SORTS.get(value.getClass());
        return sort == Sort.STRUCTURE && Resources.kindOf(value) != null ? Sort.OPAQUE : sort;
    }

    /** Compares plain values by value, and all else by identity. */
    static boolean isSame(Object left, Object right) {
        if (left instanceof Long && right instanceof Integer) {
            return (Long) left == ((Integer) right).longValue();
        }
        return left == right || left != null && sortOf(left) == Sort.VALUE && left.equals(right);
    }

    /** Says whether a string or box is the one that a literal or boxing gives. */
    static boolean isCanonical(Object value) {
        return value == Rebuilder.canonical(value instanceof String ? new String((String) value) : value);
    }

    /** Says whether a key has the same hash in every JVM and loader. */
    public static boolean hasSteadyHash(Object key) {
        return hasSteadyHash(key, DEEPEST_KEY);
    }

    private static boolean hasSteadyHash(Object key, int depth) {
        if (key instanceof Class || key instanceof Enum || sortOf(key) == Sort.VALUE) {
            return !(key instanceof Class || key instanceof Enum || key instanceof Pattern);
        } else if (key instanceof Object[]) {
            return 0 < depth && depth < DEEPEST_KEY
                    && Arrays.stream((Object[]) key).allMatch(part -> hasSteadyHash(part, depth - 1));
        }
        return depth > 0 && sortOf(key) == Sort.STRUCTURE && OVERRIDES_HASH.get(key.getClass())
                && Arrays.stream(Layout.values(key)).allMatch(part -> hasSteadyHash(part, depth - 1));
    }

    private static Sort sortOfClass(Class<?> type) {
        boolean jdk = Access.isJdk(type);
        if (PRINTABLE.matcher(type.getName()).matches() || type == Class.class || jdk && type.isEnum()
                || Charset.class.isAssignableFrom(type) || jdk && Path.class.isAssignableFrom(type)) {
            return Sort.VALUE;
        }
        boolean shared = jdk || type.getClassLoader() == ClassLoader.getSystemClassLoader();
        return shared && SEALED_OFF.matcher(type.getName()).matches() ? Sort.OPAQUE : Sort.STRUCTURE;
    }

    private static boolean overridesHash(Class<?> type) {
        try {
            return type.getMethod("hashCode").getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException | LinkageError optionalLibraryMissing) {
            return false;
        }
    }
}
