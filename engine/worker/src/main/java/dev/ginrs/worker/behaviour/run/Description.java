package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Answers;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes objects as text that is equal, whatever their loader, when their contents and their aliasing are. It runs none
 * of the project's code.
 */
public final class Description {
    private static final int DEEPEST = 200;
    private static final int LONGEST = 4 << 20;
    private static final Set<String> CONTAINERS = Stream.of("ArrayList", "LinkedList", "ArrayDeque", "Vector", "Stack",
            "HashSet", "LinkedHashSet", "TreeSet", "HashMap", "LinkedHashMap", "TreeMap", "Hashtable", "EnumMap",
            "IdentityHashMap", "RegularEnumSet", "JumboEnumSet", "concurrent.ConcurrentHashMap",
            "concurrent.CopyOnWriteArrayList", "concurrent.ConcurrentLinkedDeque", "concurrent.ConcurrentSkipListMap",
            "ImmutableCollections$SetN", "ImmutableCollections$MapN").map("java.util."::concat)
            .collect(Collectors.toSet());
    private static final Field ACCESS_ORDER = Layout.of(LinkedHashMap.class).field("accessOrder");
    private static final Field DETAIL_MESSAGE = Lists.filter(Layout.of(Throwable.class).fields(),
            field -> field.getName().equals("detailMessage")).get(0);
    private static final Pattern JVM_MESSAGE = Pattern.compile("-?\\d+|/ by zero|Index -?\\d+ out of bounds.*"
            + "|.* cannot be cast to .*");

    private final Map<Object, String> seen = new IdentityHashMap<>();
    private final Function<Object, String> origin;
    private final boolean byIdentity;
    /** The last text holds fields of one of the project's classes. */
    boolean showedFields;
    private StringBuilder text;
    private String root;
    private int objectsInRoot;
    private String opaque;

    /** {@code origin} says where an object was before the call, as a comment; it gives null for a new one. */
    Description(Function<Object, String> origin, boolean byIdentity) {
        this.origin = origin;
        this.byIdentity = byIdentity;
    }

    /** Returns null if it is too large. */
    public static String orNull(Object value) {
        try {
            return new Description(object -> "", false).of("it", value);
        } catch (Unrecordable tooLarge) {
            return null;
        }
    }

    /** Describes what a library is given: values and arrays in full, and of other objects only that they are there. */
    static String ofOperands(Object[] operands) {
        return Arrays.stream(operands).map(operand -> {
            if (operand instanceof Object[]) {
                return Arrays.stream((Object[]) operand).map(Description::ofOperand).collect(Collectors.toList());
            }
            return ofOperand(operand);
        }).map(Object::toString).collect(Collectors.joining(", "));
    }

    private static String ofOperand(Object operand) {
        boolean shown = Values.sortOf(operand) == Values.Sort.VALUE || operand instanceof Enum
                || operand instanceof StringBuilder || operand.getClass().isArray()
                || CONTAINERS.contains(operand.getClass().getName());
        return shown ? String.valueOf(orNull(operand)) : "an object";
    }

    /** Later texts refer to the objects of this one by {@code name}. */
    String of(String name, Object value) throws Unrecordable {
        text = new StringBuilder();
        root = name;
        showedFields = false;
        objectsInRoot = 0;
        write(value, 0);
        return text.toString();
    }

    /** Returns what was met that is new and has behaviour which no text shows, such as a lambda; or null. */
    String opaque() {
        return opaque;
    }

    private void write(Object value, int depth) throws Unrecordable {
        if (depth > DEEPEST || text.length() > LONGEST) {
            throw new Unrecordable("leaves objects that are too large to compare");
        }
        Values.Sort sort = Values.sortOf(value);
        if (sort == Values.Sort.VALUE) {
            text.append(byIdentity ? identity(value) : "").append(Literals.of(value));
        } else if (value instanceof Enum && (seen.containsKey(value) || !hasState(value))) {
            text.append(nameOf(value));
        } else if (value.getClass().isArray() && Array.getLength(value) == 0) {
            text.append(nameOf(value)).append(" {}");
        } else if (seen.containsKey(value)) {
            text.append("<the very object that is ").append(seen.get(value)).append('>');
        } else {
            remember(value);
            String from = origin.apply(value);
            text.append(from == null ? "" : from).append(nameOf(value));
            if (from == null && (sort == Values.Sort.OPAQUE || Classes.isLambda(value.getClass())
                    || Program.isLocal(typeOf(value)))) {
                opaque = nameOf(value);
            }
            if (sort == Values.Sort.STRUCTURE) {
                writeContents(value, depth + 1);
            }
        }
    }

    private void remember(Object value) {
        seen.put(value, objectsInRoot++ == 0 ? root : "part " + (objectsInRoot - 1) + " of " + root);
    }

    /** Writes a comment that tells this string or box from others that equal it. */
    private String identity(Object value) {
        if (!(value instanceof String) && !Snapshotter.isBox(value)) {
            return "";
        } else if (Values.isCanonical(value)) {
            return value instanceof String ? "/* interned */ " : "";
        } else if (seen.containsKey(value)) {
            return "/* the very object that is " + seen.get(value) + " */ ";
        }
        remember(value);
        return "/* a separate object */ ";
    }

    private void writeContents(Object value, int depth) throws Unrecordable {
        Class<?> type = value.getClass();
        if (type.isArray()) {
            text.append(" {");
            for (int i = 0, length = Array.getLength(value); i < length; i++) {
                Object element = Array.get(value, i);
                text.append(i == 0 ? "" : ", ");
                write(value instanceof byte[] ? (Object) ((Byte) element).intValue() : element, depth);
            }
            text.append('}');
        } else if (CONTAINERS.contains(type.getName())) {
            writeContainer(value, depth);
        } else if (type == StringBuilder.class || type == StringBuffer.class || type == BitSet.class) {
            text.append('(').append(Literals.of(value.toString())).append(')');
        } else if (value instanceof Date && Access.isJdk(type)) {
            text.append('(').append(((Date) value).getTime()).append("L)");
        } else if (type == ByteArrayOutputStream.class) {
            writeContents(((ByteArrayOutputStream) value).toByteArray(), depth);
        } else {
            writeFields(value, depth);
        }
    }

    /** A table's order is part of its behaviour, unless it comes from identity hashes. */
    private void writeContainer(Object container, int depth) throws Unrecordable {
        boolean isMap = container instanceof Map;
        List<Object> entries = new ArrayList<>(isMap ? ((Map<?, ?>) container).entrySet() : (Collection<?>) container);
        UnaryOperator<Object> key = entry -> isMap ? ((Map.Entry<?, ?>) entry).getKey() : entry;
        boolean hashed = typeOf(container).contains("Hash") && !typeOf(container).contains("Linked");
        if (container instanceof IdentityHashMap
                || hashed && !entries.stream().map(key).allMatch(Values::hasSteadyHash)) {
            Map<Object, String> texts = new IdentityHashMap<>();
            for (Object entry : entries) {
                Description apart = new Description(object -> "", false);
                apart.seen.put(container, "its table");
                apart.text = new StringBuilder();
                apart.write(key.apply(entry), depth);
                texts.put(entry, apart.text.toString());
            }
            entries.sort(Comparator.comparing(texts::get));
        }
        text.append(ordering(container)).append('[');
        for (int i = 0; i < entries.size(); i++) {
            text.append(i == 0 ? "" : ", ");
            write(key.apply(entries.get(i)), depth);
            if (isMap) {
                text.append(" = ");
                write(((Map.Entry<?, ?>) entries.get(i)).getValue(), depth);
            }
        }
        text.append(']');
    }

    /** Returns what decides where later elements go. */
    private static String ordering(Object container) {
        if (container instanceof LinkedHashMap) {
            return (Boolean) Access.read(ACCESS_ORDER, container) ? " in access order " : "";
        }
        return Contents.comparator(container) == null ? "" : " with a comparator ";
    }

    private void writeFields(Object value, int depth) throws Unrecordable {
        showedFields |= Classes.isMain(value.getClass()) && !(value instanceof Throwable);
        String separator = "";
        text.append('(');
        for (Field field : Layout.of(value.getClass()).fields()) {
            Object held = Access.read(field, value);
            if (isShown(value, field, held)) {
                text.append(separator).append(field.getName().replace("detailMessage", "message")).append(" = ");
                write(held, depth);
                separator = ", ";
            }
        }
        text.append(')');
    }

    private static boolean isShown(Object owner, Field field, Object held) {
        if (owner instanceof Enum) {
            return field.getDeclaringClass() != Enum.class;
        } else if (!(owner instanceof Throwable) || !Access.isJdk(field.getDeclaringClass())) {
            return !field.getName().endsWith("odCount") || !Access.isJdk(field.getDeclaringClass());
        } else if (field.getName().equals("detailMessage")) {
            return held != null && isProjectsMessage((Throwable) owner, (String) held);
        }
        return held instanceof Throwable && held != owner || held instanceof ArrayList;
    }

    /** Returns the message of an exception if the project wrote it, and otherwise null. */
    public static String messageOf(Throwable thrown) {
        String message =
                Access.isJdk(thrown.getClass()) ? (String) Access.read(DETAIL_MESSAGE, thrown) : thrown.getMessage();
        return message != null && isProjectsMessage(thrown, message) ? message : null;
    }

    /** The JDK's wording depends on which of its methods failed, and callers cannot rely on it. */
    private static boolean isProjectsMessage(Throwable thrown, String message) {
        boolean implicit = thrown instanceof ArrayIndexOutOfBoundsException || thrown instanceof ClassCastException
                || thrown instanceof ArithmeticException || thrown instanceof NegativeArraySizeException;
        if (implicit && JVM_MESSAGE.matcher(message).matches()) {
            return false;
        }
        StackTraceElement[] frames = Access.isJdk(thrown.getClass()) ? thrown.getStackTrace() : null;
        return frames == null || frames.length == 0 || frames[0].getMethodName().matches("requireNonNull|orElseThrow")
                || !frames[0].getClassName().matches("(java|jdk|sun)\\..*");
    }

    private static boolean hasState(Object constant) {
        return Layout.of(constant.getClass()).fields().stream().filter(field -> field.getDeclaringClass() != Enum.class)
                .anyMatch(field -> !Modifier.isFinal(field.getModifiers())
                        || Values.sortOf(Access.read(field, constant)) != Values.Sort.VALUE);
    }

    private static String typeOf(Object value) {
        return value.getClass().getName();
    }

    private static String nameOf(Object value) {
        if (value instanceof Enum) {
            Enum<?> constant = (Enum<?>) value;
            return Literals.simpleName(constant.getDeclaringClass().getName()) + "." + constant.name();
        }
        return Classes.isLambda(value.getClass()) ? "lambda"
                : Literals.simpleName(Answers.classOf(value).getTypeName());
    }
}
