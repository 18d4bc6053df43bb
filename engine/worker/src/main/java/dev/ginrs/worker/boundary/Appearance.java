package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.run.Description;
import dev.ginrs.worker.behaviour.run.Values;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Answers;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.calls.Literals;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a value as a caller sees it. An object of the project shows only its public class, its public fields and
 * what its own methods tell, and a collection or a stream only its content.
 */
final class Appearance {
    /** This stands for an identity hash, on which the order of the text around it may depend too. */
    private static final String IDENTITY_MARK = "@<identity>";
    private static final Pattern NAMED_IDENTITY = Pattern.compile("(?<![\\w.$/])[\\w.$/]*+" + IDENTITY_MARK);
    private static final int DEEPEST = 5;
    private static final int MOST_ELEMENTS = 20_000;
    /** Of a collection of the project's objects, only the first few are asked for their text, which may be costly. */
    private static final int MOST_TEXTS = 12;
    /** Public fields may link objects in cycles, so only this many objects show theirs. */
    private static final int MOST_OPENED = 64;
    private static final Pattern IDENTITY = Pattern.compile("(\\$\\$Lambda[\\w$/]*)?@[0-9a-f]{4,8}\\b");

    private final Boundary boundary;
    private int texts;
    private int opened;

    private Appearance(Boundary boundary) {
        this.boundary = boundary;
    }

    static String of(Object value, Boundary boundary) {
        String text = new Appearance(boundary).of(value, 0);
        return text.indexOf('@') < 0 ? text : IDENTITY.matcher(text).replaceAll(IDENTITY_MARK);
    }

    static boolean hasText(Class<?> type) {
        try {
            return type.getMethod("toString").getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException | LinkageError optionalLibraryMissing) {
            return false;
        }
    }

    private String of(Object value, int depth) {
        if (Values.isPlain(value)) {
            return Literals.of(value);
        } else if (value instanceof Enum) {
            return Literals.simpleName(((Enum<?>) value).getDeclaringClass().getName()) + "."
                    + ((Enum<?>) value).name();
        } else if (depth > DEEPEST) {
            return "...";
        } else if (value instanceof Throwable) {
            String message = Description.messageOf((Throwable) value);
            return nameOf(value) + (message == null ? "" : "(" + Literals.of(message) + ")");
        } else if (value instanceof CharSequence || value instanceof StringWriter || value instanceof CharArrayWriter) {
            return Literals.of(value.toString());
        } else if (value instanceof ByteArrayOutputStream) {
            return of(((ByteArrayOutputStream) value).toByteArray(), depth);
        } else if (value instanceof ByteBuffer) {
            byte[] rest = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(rest);
            return of(rest, depth);
        } else if (value.getClass() == StringReader.class && !isOpen((StringReader) value)) {
            return "a closed reader";
        } else if (value instanceof Optional) {
            return "Optional(" + of(((Optional<?>) value).orElse(null), depth + 1) + ")";
        } else if (value instanceof Map.Entry) {
            return of(((Map.Entry<?, ?>) value).getKey(), depth + 1) + " = "
                    + of(((Map.Entry<?, ?>) value).getValue(), depth + 1);
        } else if (value instanceof Map || value instanceof Collection || value.getClass().isArray()) {
            return ofContainer(value, depth);
        } else if (Classes.isTest(value.getClass()) && !Classes.isLambda(value.getClass())) {
            return Layout.of(value.getClass()).fields().stream()
                    .filter(field -> Classes.isTest(field.getDeclaringClass()) && !field.isSynthetic())
                    .map(field -> field.getName() + " = " + of(Access.read(field, value), depth + 1))
                    .collect(Collectors.joining(", ", nameOf(value) + "(", ")"));
        }
        // A script looks at the project's objects in steps of its own, since looking may fill a cache.
        boolean isProjects = Classes.isMain(value.getClass()) || boundary.isNew(value.getClass());
        boolean isAsked = (!isProjects || depth > 0 && !boundary.isReplaceable(value.getClass()))
                && hasText(value.getClass()) && texts++ < MOST_TEXTS;
        return nameOf(value) + (isAsked ? "(" + Literals.of(value.toString()) + ")" : "")
                + (isProjects ? ofFields(value, depth) : "");
    }

    private static boolean isOpen(StringReader reader) {
        try {
            return reader.ready();
        } catch (IOException closed) {
            return false;
        }
    }

    private String ofFields(Object object, int depth) {
        List<Field> fields = boundary.fieldsOf(object.getClass());
        return fields.isEmpty() || opened++ >= MOST_OPENED ? "" : fields.stream()
                .map(field -> field.getName() + " = " + of(Access.read(field, object), depth + 1))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private String ofContainer(Object container, int depth) {
        List<Object> elements = Contents.of(container instanceof Map ? ((Map<?, ?>) container).entrySet() : container);
        Stream<String> texts = elements.stream().limit(MOST_ELEMENTS).map(element -> of(element, depth + 1));
        return (isUnordered(container) ? texts.sorted() : texts).collect(Collectors.joining(", ", "[", "]"));
    }

    /** The order of a hash table counts, unless its keys hash by identity. */
    static boolean isUnordered(Object container) {
        Collection<?> keys = container instanceof Map
                ? ((Map<?, ?>) container).keySet()
                : container instanceof Set ? (Set<?>) container : null;
        return keys != null && !container.getClass().getName().matches(".*(Linked|Tree|Enum|Sorted).*")
                && !keys.stream().allMatch(Values::hasSteadyHash);
    }

    /** Says whether two texts differ only in what goes with identity hashes: the classes' names, and the order. */
    static boolean differByIdentity(String one, String other) {
        Function<String, List<String>> words = text -> Stream.of(NAMED_IDENTITY.matcher(text).replaceAll("")
                .split("\\W+")).sorted().collect(Collectors.toList());
        // Each version has its own class loader, so a text that tells of one tells of this check.
        return one.contains("Loader" + IDENTITY_MARK)
                || one.contains(IDENTITY_MARK) && other != null && words.apply(one).equals(words.apply(other));
    }

    /** Callers cannot name a hidden class, so the two versions may have different ones. */
    private String nameOf(Object value) {
        Class<?> type = Answers.classOf(value);
        while (type.getSuperclass() != null
                && (!boundary.isVisible(type) && !Classes.isTest(type) || boundary.isNew(type))) {
            type = type.getSuperclass();
        }
        boolean isNamed = value instanceof Throwable || value instanceof Number || !Access.isJdk(type);
        return isNamed ? Literals.simpleName(type.getName()) : "an object";
    }
}
