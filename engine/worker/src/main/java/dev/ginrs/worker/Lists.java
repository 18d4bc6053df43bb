package dev.ginrs.worker;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Operations on whole lists, for which Java 8 needs a stream and a collector each time. */
public final class Lists {
    private Lists() {
    }

    public static <T> List<T> filter(Collection<T> items, Predicate<? super T> keeps) {
        return items.stream().filter(keeps).collect(Collectors.toList());
    }

    public static <T, R> List<R> map(Collection<T> items, Function<? super T, ? extends R> change) {
        return items.stream().map(change).collect(Collectors.toList());
    }

    /** Makes a list by asking for the item at each index in turn. */
    public static <T> List<T> generate(int size, IntFunction<T> itemAt) {
        return IntStream.range(0, size).mapToObj(itemAt).collect(Collectors.toList());
    }

    /** Returns a copy in which one item is replaced. */
    public static <T> List<T> with(List<T> items, int index, T item) {
        List<T> changed = new ArrayList<>(items);
        changed.set(index, item);
        return changed;
    }

    public static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
