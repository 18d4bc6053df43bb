package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.run.Description;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.inputs.Container;
import dev.ginrs.worker.inputs.Literals;
import dev.ginrs.worker.inputs.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** How to make one value. It names classes and holds only JDK values, so that either version can follow it. */
final class Recipe {
    static final Recipe NULL = literal(null);

    private static final int MODEST_TEXT = 48;
    private static final int MODEST_BITS = 12;

    enum Kind {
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
        /** The value is part of a call that a test made: the {@link Recorded} in {@code value}. */
        RECORDED,
        /** The recipe makes the same object as the input whose index is {@code value}. */
        ALIAS
    }

    final Kind kind;
    /** This is the binary name of the value's class, where the recipe decides it. */
    final String type;
    final Object value;
    final List<Recipe> parts;
    /** Grows with the effort of reading it; the shrinker lowers it. */
    final long size;

    /** It or a part is of a subclass or a special collection, which was chosen in place of the usual class. */
    final boolean isUnusual;
    private final boolean isSubstitute;
    private final int hash;

    Recipe(Kind kind, String type, Object value, List<Recipe> parts) {
        this(kind, type, value, parts, false);
    }

    Recipe(Kind kind, String type, Object value) {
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

    static Recipe literal(Object value) {
        return new Recipe(Kind.LITERAL, value == null ? null : value.getClass().getName(), value);
    }

    static Recipe constant(Class<?> owner, String name) {
        return new Recipe(Kind.CONSTANT, owner.getName(), name);
    }

    /** Makes the recipe of an array, collection or map. {@code special} is null for a class that is simply filled. */
    static Recipe container(Class<?> type, Container special, List<Recipe> parts) {
        Kind kind = type.isArray() ? Kind.ARRAY : Map.class.isAssignableFrom(type) ? Kind.MAP : Kind.COLLECTION;
        return new Recipe(kind, type.getName(), special, parts);
    }

    Recipe with(List<Recipe> otherParts) {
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

    Recipe with(int index, Recipe part) {
        return with(Lists.with(parts, index, part));
    }

    boolean isModest() {
        return kind == Kind.LITERAL ? size <= (value instanceof String ? MODEST_TEXT : MODEST_BITS)
                : parts.stream().allMatch(Recipe::isModest);
    }

    boolean isSequence() {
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
    static final class Recorded {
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
