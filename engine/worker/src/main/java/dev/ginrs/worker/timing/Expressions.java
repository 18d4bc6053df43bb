package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Visibility;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes the inputs of one call as Java expressions. Maps rely on a helper method of the benchmark. */
final class Expressions {
    private static final String MAP_HELPER = "filled";
    private static final int MAX_DEPTH = 6;
    /** These keep a call within the class file's limits on a method and on a constant. */
    private static final int MAX_VALUES = 4000;
    private static final int MAX_TEXT = 20_000;
    private static final int LONGEST_BYTE_LIST = 32;
    private static final Pattern PLAIN_COLLECTION =
            Pattern.compile("java\\.util\\.(ArrayList|LinkedList|ArrayDeque|Vector|(Linked)?HashSet|TreeSet)");
    private static final Pattern PLAIN_MAP = Pattern.compile("java\\.util\\.((Linked)?HashMap|TreeMap|Hashtable)");

    private final Visibility visibility;
    private final Snapshotter snapshotter;
    private final Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    private int values;

    Expressions(Visibility visibility, Snapshotter snapshotter) {
        this.visibility = visibility;
        this.snapshotter = snapshotter;
    }

    String of(Object value) throws Unrecordable {
        return of(value, MAX_DEPTH);
    }

    private static String quoted(String text) throws Unrecordable {
        if (text.length() > MAX_TEXT) {
            throw tooLarge();
        }
        return Literals.of(text);
    }

    private String of(Object value, int depth) throws Unrecordable {
        if (depth == 0 || ++values > MAX_VALUES) {
            throw tooLarge();
        }
        String immutable = value == null || Snapshotter.isBox(value) ? Literals.of(value) : immutable(value);
        if (immutable != null) {
            return immutable;
        }
        if (!written.add(value)) {
            throw new Unrecordable("its inputs share an object, which an expression cannot say");
        }
        if (value.getClass().isArray()) {
            return array(value, depth - 1);
        } else if (!Access.isJdk(value.getClass())) {
            return constructed(value, depth - 1);
        } else if (value instanceof Collection) {
            return collection((Collection<?>) value, depth - 1);
        }
        return value instanceof Map ? map((Map<?, ?>) value, depth - 1) : buffer(value, depth - 1);
    }

    /** Returns null for an object that is neither a constant nor a value. */
    private String immutable(Object value) throws Unrecordable {
        Field holder = snapshotter.holderOf(value);
        if (value instanceof String) {
            return quoted((String) value);
        } else if (value instanceof Enum) {
            return visibility.nameOf(((Enum<?>) value).getDeclaringClass()) + "." + ((Enum<?>) value).name();
        } else if (value instanceof Class) {
            return visibility.nameOf((Class<?>) value) + ".class";
        } else if (holder != null && visibility.sees(holder)) {
            return visibility.nameOf(holder.getDeclaringClass()) + "." + holder.getName();
        } else if (value.getClass() == BigDecimal.class || value.getClass() == BigInteger.class) {
            return "new " + value.getClass().getName() + "(" + quoted(value.toString()) + ")";
        } else if (value instanceof Pattern) {
            return "java.util.regex.Pattern.compile(" + quoted(value.toString()) + ", " + ((Pattern) value).flags()
                    + ")";
        } else if (value instanceof Charset) {
            return "java.nio.charset.Charset.forName(" + quoted(value.toString()) + ")";
        }
        return value instanceof Locale
                ? "java.util.Locale.forLanguageTag(" + quoted(((Locale) value).toLanguageTag()) + ")" : null;
    }

    private String array(Object array, int depth) throws Unrecordable {
        if (array instanceof char[]) {
            return quoted(new String((char[]) array)) + ".toCharArray()";
        } else if (array instanceof byte[] && Array.getLength(array) > LONGEST_BYTE_LIST) {
            return "java.util.Base64.getDecoder().decode(" + quoted(Base64.getEncoder().encodeToString((byte[]) array))
                    + ")";
        }
        List<String> elements = new ArrayList<>();
        for (Object element : Contents.of(array)) {
            elements.add(array instanceof byte[] ? element.toString() : of(element, depth));
        }
        return "new " + visibility.nameOf(array.getClass()) + " {" + String.join(", ", elements) + "}";
    }

    private String collection(Collection<?> collection, int depth) throws Unrecordable {
        String type = collection.getClass().getName();
        if (Contents.comparator(collection) != null
                || !(collection instanceof List || collection instanceof Set || type.endsWith("ArrayDeque"))) {
            throw noExpression(collection);
        }
        String list = "java.util.Arrays.asList(" + array(collection.toArray(), depth) + ")";
        if (PLAIN_COLLECTION.matcher(type).matches()) {
            return "new " + type + "(" + list + ")";
        }
        return collection instanceof List ? list : "new java.util.LinkedHashSet(" + list + ")";
    }

    private String map(Map<?, ?> map, int depth) throws Unrecordable {
        if (Contents.comparator(map) != null) {
            throw noExpression(map);
        }
        String type = map.getClass().getName();
        return MAP_HELPER + "(new " + (PLAIN_MAP.matcher(type).matches() ? type : "java.util.LinkedHashMap") + "(), "
                + array(Contents.of(map).toArray(), depth) + ")";
    }

    private String buffer(Object value, int depth) throws Unrecordable {
        String type = value.getClass().getName();
        if (value instanceof StringBuilder || value instanceof StringBuffer) {
            int capacity = value instanceof StringBuilder ? ((StringBuilder) value).capacity()
                    : ((StringBuffer) value).capacity();
            return "new " + type + "(" + capacity + ").append(" + quoted(value.toString()) + ")";
        } else if (value instanceof ByteBuffer) {
            byte[] rest = new byte[((ByteBuffer) value).remaining()];
            ((ByteBuffer) value).duplicate().get(rest);
            return "java.nio.ByteBuffer.wrap(" + array(rest, depth) + ")";
        } else if (value.getClass() == Object.class || value instanceof ByteArrayInputStream
                || value instanceof ByteArrayOutputStream || value instanceof StringReader
                || value instanceof StringWriter) {
            return constructed(value, depth);
        }
        throw noExpression(value);
    }

    private String constructed(Object value, int depth) throws Unrecordable {
        String type = visibility.nameOf(value.getClass());
        Construction construction = Construction.find(value, visibility);
        if (construction == null) {
            throw new Unrecordable("no constructor gives a " + value.getClass().getName() + " like the recorded one");
        }
        List<String> arguments = new ArrayList<>();
        for (int i = 0; i < construction.arguments.length; i++) {
            Object argument = construction.arguments[i];
            Class<?> parameter = construction.parameters[i];
            // The cast picks this constructor among its overloads.
            boolean exact = parameter.isPrimitive() || argument != null && argument.getClass() == parameter;
            String expression = of(argument, depth);
            arguments.add(exact ? expression : "(" + visibility.nameOf(parameter) + ") (" + expression + ")");
        }
        return "new " + type + "(" + String.join(", ", arguments) + ")";
    }

    private static Unrecordable noExpression(Object value) {
        return new Unrecordable("a " + value.getClass().getName() + " cannot be written as an expression");
    }

    private static Unrecordable tooLarge() {
        return new Unrecordable("its inputs are too large to be written as source");
    }
}
