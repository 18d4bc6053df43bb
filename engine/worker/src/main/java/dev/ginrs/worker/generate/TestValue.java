package dev.ginrs.worker.generate;

import dev.ginrs.worker.MayBeAbsent;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An argument or a result, as the engine's {@code generate::Value} has it. */
@MayBeAbsent
final class TestValue {
    private static final int LONGEST_TEXT = 1000;
    private static final int MOST_ITEMS = 64;
    private static final int DEEPEST = 2;

    String kind;
    /** This is a primitive, an array or a class. */
    String ty;
    String text;
    /** This is a whole number, or the position of a statement. */
    long number;
    List<TestValue> items;

    private TestValue(String kind, String ty) {
        this.kind = kind;
        this.ty = ty;
    }

    static TestValue variable(int statement) {
        TestValue value = new TestValue("variable", null);
        value.number = statement;
        return value;
    }

    /** Describes what a test in the package can write as it is. Anything else is {@code opaque}. */
    static TestValue of(Object object, TypeTable types) {
        TestValue value = of(object, types, 0);
        return value == null ? new TestValue("opaque", null) : value;
    }

    private static TestValue of(Object object, TypeTable types, int depth) {
        if (object == null) {
            return new TestValue("null", null);
        }
        Class<?> type = object.getClass();
        Class<?> primitive = java.lang.invoke.MethodType.methodType(type).unwrap().returnType();
        if (primitive == double.class || primitive == float.class) {
            return new TestValue("real", primitive.getName()).with(object.toString());
        } else if (primitive.isPrimitive()) {
            TestValue whole = new TestValue("whole", primitive.getName());
            whole.number = object instanceof Number ? ((Number) object).longValue()
                    : object instanceof Character ? (Character) object : (Boolean) object ? 1 : 0;
            return whole;
        } else if (object instanceof String) {
            return isPortable((String) object) ? new TestValue("text", null).with((String) object) : null;
        } else if (object instanceof Enum && types.visibility.sees(((Enum<?>) object).getDeclaringClass())) {
            Enum<?> constant = (Enum<?>) object;
            return new TestValue("constant", types.note(constant.getDeclaringClass())).with(constant.name());
        }
        return depth < DEEPEST ? group(object, types, depth) : null;
    }

    private static TestValue group(Object object, TypeTable types, int depth) {
        Class<?> type = object.getClass();
        Stream<?> items;
        if (type.isArray() && types.visibility.sees(type)) {
            items = Contents.of(object).stream();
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
        TestValue group = new TestValue("group", types.note(type));
        group.items = items.limit(MOST_ITEMS + 1).map(item -> of(item, types, depth + 1)).collect(Collectors.toList());
        return group.items.size() > MOST_ITEMS || group.items.contains(null) ? null : group;
    }

    /**
     * Refuses text that names this worker's folder, which the build lacks, or has half of a surrogate pair, which the
     * engine cannot hold.
     */
    static boolean isPortable(String text) {
        return text.length() <= LONGEST_TEXT && !Session.current().isNamedIn(text)
                && text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE);
    }

    Object build(Object[] variables, ClassLoader loader) throws ReflectiveOperationException {
        switch (kind) {
            case "whole":
                return ty.equals("boolean") ? number != 0 : Scalars.as(Types.boxed(Classes.named(ty, loader)), number);
            case "real":
                return ty.equals("float") ? (Object) Float.valueOf(text) : (Object) Double.valueOf(text);
            case "text":
                // As a literal is.
                return text.intern();
            case "class":
                return Classes.named(ty, loader);
            case "constant":
                return Access.readStatic(Classes.named(ty, loader), text);
            case "variable":
                return variables[(int) number];
            case "group":
                Object[] parts = new Object[items.size()];
                for (int index = 0; index < parts.length; index++) {
                    parts[index] = items.get(index).build(variables, loader);
                }
                return Contents.make(Classes.named(ty, loader), parts);
            default:
                return null;
        }
    }

    private TestValue with(String content) {
        text = content;
        return this;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TestValue && parts().equals(((TestValue) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return Arrays.asList(kind, ty, text, number, items);
    }
}
