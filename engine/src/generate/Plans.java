package p;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;

public class Plans {
    public sealed interface Shape permits Circle, Box {}

    public record Circle(double radius) implements Shape {
        public Circle {
            if (radius < 0) {
                throw new IllegalArgumentException("negative radius");
            }
        }
    }

    public record Box(int width, int height) implements Shape {}

    public enum Unit { METRE, FOOT }

    public static final class Plan {
        private final String title;
        private final Unit unit;

        private Plan(Builder builder) {
            title = builder.title;
            unit = builder.unit;
        }

        public static Builder builder() {
            return new Builder();
        }

        public String label() {
            return unit == Unit.FOOT && title.startsWith("draft:") ? "imperial draft" : title;
        }

        public static final class Builder {
            private String title = "";
            private Unit unit = Unit.METRE;

            private Builder() {}

            public Builder title(String title) {
                this.title = title;
                return this;
            }

            public Builder unit(Unit unit) {
                this.unit = unit;
                return this;
            }

            public Plan build() {
                return new Plan(this);
            }
        }
    }

    public static final class Shelf<T extends Comparable<T>> {
        private final List<T> items = new ArrayList<>();

        public void add(T item) {
            items.add(item);
        }

        public T least(Predicate<T> filter) {
            T least = null;
            for (T item : items) {
                if (filter.test(item) && (least == null || item.compareTo(least) < 0)) {
                    least = item;
                }
            }
            return least;
        }
    }

    public static IntFunction<String> floors() {
        return floor -> floor < 0 ? "cellar" : "storey";
    }

    public static String escape(String token) {
        return token.replace("~", "~0");
    }

    public static String kind(Shape shape) {
        if (shape instanceof Box box) {
            return box.width() == 3 * box.height() + 41 ? "banner" : "box";
        }
        return "round";
    }
}
