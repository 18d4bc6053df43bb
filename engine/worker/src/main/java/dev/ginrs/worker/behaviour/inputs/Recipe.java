package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.run.Description;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.inputs.Container;
import dev.ginrs.worker.inputs.Sample;
import dev.ginrs.worker.inputs.Types;
import java.io.Serializable;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** How to make one value. It names classes and holds only JDK values, so that either version can follow it. */
public final class Recipe implements Serializable {
    static final Recipe NULL = literal(null);

    private static final int MODEST_TEXT = 48;
    private static final int MODEST_BITS = 12;

    public enum Kind {
        /** The recipe makes null, a string or a box. */
        LITERAL,
        /** The value is an array of the class {@code type}. */
        ARRAY,
        /**
         * The collection is the {@link Container} in {@code value}, or else a {@code type} that is made empty and then
         * filled.
         */
        COLLECTION,
        /** A map is made as a collection is. Its parts are keys and values in turn. */
        MAP,
        /** The value is the static field {@code value} of {@code type}. */
        CONSTANT,
        /** The value is the {@link Sample} in {@code value}. */
        SAMPLE,
        /**
         * The value is the result of a public constructor or static method, the {@link ExecutableRef} in {@code value}.
         */
        MADE,
        /** The value is its first part, after a public method was called on it with the others. */
        USED,
        /** The value is the result of calling an instance method on its first part, with the others. */
        CALLED,
        /** The value is an object of the {@link Stub} in {@code value}. Its parts are its answers. */
        STUB,
        /** The value is the class whose name is {@code value}. */
        CLASS,
        /** The value is part of a call that a test made: the {@link Recorded} in {@code value}. */
        RECORDED,
        /** The recipe makes the same object as the input whose index is {@code value}. */
        ALIAS
    }

    public final Kind kind;
    /** This is the binary name of the value's class, where the recipe decides it. */
    public final String type;
    public final Object value;
    public final List<Recipe> parts;
    /** Grows with the effort of reading it; the shrinker lowers it. */
    public final long size;

    /** It or a part is of a subclass or a special collection, which was chosen in place of the usual class. */
    final boolean isUnusual;
    private final boolean isSubstitute;
    private final int hash;

    Recipe(Kind kind, String type, Object value, List<Recipe> parts) {
        this(kind, type, value, parts, false);
    }

    public Recipe(Kind kind, String type, Object value) {
        this(kind, type, value, Collections.emptyList());
    }

    private Recipe(Kind kind, String type, Object value, List<Recipe> parts, boolean isSubstitute) {
        this.isSubstitute = isSubstitute;
        isUnusual = isSubstitute || parts.stream().anyMatch(part -> part.isUnusual);
        this.kind = kind;
        this.type = type;
        this.value = value;
        this.parts = parts;
        size = ownSize() + (isSubstitute ? 2 : 0) + parts.stream().mapToLong(part -> part.size).sum();
        hash = Objects.hash(kind.ordinal(), type, value, parts);
    }

    public static Recipe literal(Object value) {
        return new Recipe(Kind.LITERAL, value == null ? null : value.getClass().getName(), value);
    }

    /** For an instance method, the first part is the receiver. */
    public static Recipe call(Executable callee, List<Recipe> parts) {
        Kind kind = callee instanceof Method && !Classes.isStatic(callee) ? Kind.CALLED : Kind.MADE;
        return new Recipe(kind, Types.raw(Types.result(callee)).getName(), new ExecutableRef(callee), parts);
    }

    public static Recipe constant(Class<?> owner, String name) {
        return new Recipe(Kind.CONSTANT, owner.getName(), name);
    }

    /** Makes the recipe of an array, collection or map. {@code special} is null for a class that is simply filled. */
    public static Recipe container(Class<?> type, Container special, List<Recipe> parts) {
        Kind kind = type.isArray() ? Kind.ARRAY : Map.class.isAssignableFrom(type) ? Kind.MAP : Kind.COLLECTION;
        return new Recipe(kind, type.getName(), special, parts);
    }

    public Recipe with(List<Recipe> otherParts) {
        return new Recipe(kind, type, value, otherParts, isSubstitute);
    }

    Recipe asSubstitute() {
        return new Recipe(kind, type, value, parts, true);
    }

    Recipe inUsualContainer() {
        Class<?> usual = kind == Kind.MAP ? HashMap.class : type != null && type.endsWith("Set") ? HashSet.class
                : ArrayList.class;
        return kind == Kind.MAP || kind == Kind.COLLECTION ? container(usual, null, parts) : this;
    }

    public Recipe with(int index, Recipe part) {
        return with(Lists.with(parts, index, part));
    }

    public boolean isModest() {
        return kind == Kind.LITERAL ? size <= (value instanceof String ? MODEST_TEXT : MODEST_BITS)
                : parts.stream().allMatch(Recipe::isModest);
    }

    boolean holdsRecordedObjects() {
        return kind == Kind.RECORDED || parts.stream().anyMatch(Recipe::holdsRecordedObjects);
    }

    public boolean isSequence() {
        return kind == Kind.ARRAY || kind == Kind.COLLECTION;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(Object other) {
        if (!(other instanceof Recipe)) {
            return false;
        }
        Recipe that = (Recipe) other;
        return kind == that.kind && Objects.equals(type, that.type) && Objects.equals(value, that.value)
                && parts.equals(that.parts);
    }

    /** Writes the recipe as Java, or near to it. */
    @Override
    public String toString() {
        switch (kind) {
            case LITERAL:
                return Literals.of(value);
            case ARRAY:
                String array = org.objectweb.asm.Type.getType(type.replace('.', '/')).getClassName();
                return "new " + Literals.simpleName(array) + " {" + list(parts).replace("(byte) ", "") + "}";
            case COLLECTION:
            case MAP:
                if (value != null) {
                    return ((Container) value).text(list(parts));
                } else if (isSubstitute) {
                    return "filled(new " + Literals.simpleName(type) + "()" + (parts.isEmpty() ? "" : ", ")
                            + list(parts) + ")";
                }
                String contents = (kind == Kind.MAP ? "Map.of(" : "Arrays.asList(") + list(parts) + ")";
                return "new " + Literals.simpleName(type) + "<>(" + (parts.isEmpty() ? "" : contents) + ")";
            case CONSTANT:
                return Literals.simpleName(type) + "." + value;
            case STUB:
                return ((Stub) value).text(parts);
            case MADE:
                return value + "(" + list(parts) + ")";
            case USED:
                String call = ((ExecutableRef) value).name + "(" + list(parts.subList(1, parts.size())) + ")";
                return "after(" + parts.get(0) + ", it -> it." + call + ")";
            case ALIAS:
                return value.equals(0) ? "<the receiver>" : "<argument " + value + ">";
            default:
                return value.toString();
        }
    }

    static String list(List<Recipe> recipes) {
        return recipes.stream().map(Recipe::toString).collect(Collectors.joining(", "));
    }

    private long ownSize() {
        if (value instanceof String && kind == Kind.LITERAL) {
            return 1 + ((String) value).chars().mapToLong(next -> 'a' <= next && next <= 'z' ? 2 : 3).sum();
        } else if (value instanceof Number && kind == Kind.LITERAL) {
            double number = ((Number) value).doubleValue();
            return 1 + Long.SIZE - Long.numberOfLeadingZeros((long) Math.abs(number)) + (number % 1 == 0 ? 0 : 8);
        }
        return value instanceof Recorded ? ((Recorded) value).toString().length() : 2;
    }

    /** This is one root of a snapshot. Roots of the same snapshot keep their aliasing. */
    static final class Recorded implements Serializable {
        private static final int LONGEST_TEXT = 200;

        final Snapshot snapshot;
        final int index;
        private final String text;

        Recorded(Snapshot snapshot, int index, Object example) {
            this.snapshot = snapshot;
            this.index = index;
            String whole = String.valueOf(Description.orNull(example));
            text = whole.length() <= LONGEST_TEXT ? whole : whole.substring(0, LONGEST_TEXT) + " ...)";
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
