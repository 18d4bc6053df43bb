package dev.ginrs.worker.generate;

import dev.ginrs.worker.MayBeAbsent;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Classes;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An argument or a result, as the engine's {@code generate::Value} has it. */
@MayBeAbsent
final class Value {
    private static final int LONGEST_TEXT = 1000;
    private static final int MOST_ITEMS = 64;
    private static final int DEEPEST = 2;

    String kind;
    /** A primitive, an array or a class. */
    String ty;
    String text;
    /** A whole number, or the position of a statement. */
    long number;
    List<Value> items;

    private Value(String kind, String ty) {
        this.kind = kind;
        this.ty = ty;
    }

    static Value variable(int statement) {
        Value value = new Value("variable", null);
        value.number = statement;
        return value;
    }

    /** What a test in the package can write as it is. Anything else is {@code opaque}. */
    static Value of(Object object, TypeTable types) {
        Value value = of(object, types, 0);
        return value == null ? new Value("opaque", null) : value;
    }

    private static Value of(Object object, TypeTable types, int depth) {
        if (object == null) {
            return new Value("null", null);
        }
        Class<?> type = object.getClass();
        Class<?> primitive = java.lang.invoke.MethodType.methodType(type).unwrap().returnType();
        if (primitive == double.class || primitive == float.class) {
            return new Value("real", primitive.getName()).with(object.toString());
        } else if (primitive.isPrimitive()) {
            Value whole = new Value("whole", primitive.getName());
            whole.number = object instanceof Number ? ((Number) object).longValue()
                    : object instanceof Character ? (Character) object : (Boolean) object ? 1 : 0;
            return whole;
        } else if (object instanceof String) {
            return isPortable((String) object) ? new Value("text", null).with((String) object) : null;
        } else if (object instanceof Enum && types.isVisible(((Enum<?>) object).getDeclaringClass())) {
            Enum<?> constant = (Enum<?>) object;
            return new Value("constant", types.note(constant.getDeclaringClass())).with(constant.name());
        }
        return depth < DEEPEST ? group(object, types, depth) : null;
    }

    private static Value group(Object object, TypeTable types, int depth) {
        Class<?> type = object.getClass();
        Stream<?> items;
        if (type.isArray() && types.isVisible(type)) {
            items = IntStream.range(0, Array.getLength(object)).mapToObj(index -> Array.get(object, index));
        } else if (type.getClassLoader() != null) {
            return null;
        } else if (object instanceof List || object instanceof Set) {
            items = ((Collection<?>) object).stream();
            type = object instanceof List ? ArrayList.class : LinkedHashSet.class;
        } else if (object instanceof Map) {
            items = ((Map<?, ?>) object).entrySet().stream().flatMap(each -> Stream.of(each.getKey(), each.getValue()));
            type = LinkedHashMap.class;
        } else {
            return null;
        }
        Value group = new Value("group", types.note(type));
        group.items = items.limit(MOST_ITEMS + 1).map(item -> of(item, types, depth + 1)).collect(Collectors.toList());
        return group.items.size() > MOST_ITEMS || group.items.contains(null) ? null : group;
    }

    /** The build has no use for our own folder, and the engine's text no room for half of a surrogate pair. */
    static boolean isPortable(String text) {
        return text.length() <= LONGEST_TEXT && !Session.current().isNamedIn(text)
                && text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE);
    }

    @SuppressWarnings("unchecked")
    Object build(Object[] variables, ClassLoader loader) throws ReflectiveOperationException {
        switch (kind) {
            case "whole":
                return whole();
            case "real":
                return ty.equals("float") ? (Object) Float.valueOf(text) : (Object) Double.valueOf(text);
            case "text":
                // As a literal is.
                return text.intern();
            case "class":
                return Classes.named(ty, loader);
            case "constant":
                Field field = Classes.named(ty, loader).getDeclaredField(text);
                field.setAccessible(true);
                return field.get(null);
            case "variable":
                return variables[(int) number];
            case "group":
                break;
            default:
                return null;
        }
        Class<?> type = Classes.named(ty, loader);
        Object group = type.isArray() ? Array.newInstance(type.getComponentType(), items.size())
                : type.getConstructor().newInstance();
        for (int index = 0; index < items.size(); index++) {
            Object item = items.get(index).build(variables, loader);
            if (type.isArray()) {
                Array.set(group, index, item);
            } else if (group instanceof Map) {
                ((Map<Object, Object>) group).put(item, items.get(++index).build(variables, loader));
            } else {
                ((Collection<Object>) group).add(item);
            }
        }
        return group;
    }

    private Object whole() {
        switch (ty) {
            case "boolean":
                return number != 0;
            case "byte":
                return (byte) number;
            case "short":
                return (short) number;
            case "char":
                return (char) number;
            case "int":
                return (int) number;
            default:
                return number;
        }
    }

    private Value with(String content) {
        text = content;
        return this;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Value && parts().equals(((Value) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return Arrays.asList(kind, ty, text, number, items);
    }
}
