package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.run.Observation;
import dev.ginrs.worker.behaviour.run.Operands;
import dev.ginrs.worker.behaviour.run.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/** The inputs that are worth varying: each made the code go some way that no earlier one did. */
public final class Corpus<T> {
    private static final int SMALL = 120;
    private static final int MOST_RECENT = 64;

    private final List<Entry<T>> entries = new ArrayList<>();
    private final List<Entry<T>> changingState = new ArrayList<>();
    /** Some ordinary inputs are kept too, since the JDK has no probes and what is new to its code does not show. */
    private final List<Entry<T>> recent = new ArrayList<>();
    /** For each way of a site, this is the cheapest input that took it. In a small input, every change counts. */
    private final Map<Object, Entry<T>> cheapest = new LinkedHashMap<>();
    private final byte[][] known = new byte[2][Trace.FEATURES];
    private final Random random;

    public Corpus(Random random) {
        this.random = random;
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Keeps the input for good if it is novel or {@code wanted}, and then returns its entry. */
    public Entry<T> offer(T input, long size, Observation original, Observation variant, boolean wanted) {
        Entry<T> entry = new Entry<>(input, size, original, variant);
        Consumer<Object> compete = way -> cheapest.merge(way, entry, (old, now) -> now.cost < old.cost ? now : old);
        original.trace.forEachWay(compete);
        variant.trace.forEachWay(compete);
        if (learn(known[0], original.trace) | learn(known[1], variant.trace) || wanted) {
            entries.add(entry);
            if (original.trace.changedState() || variant.trace.changedState()) {
                changingState.add(entry);
            }
            return entry;
        } else if (size < SMALL && random.nextInt(8) == 0) {
            recent.add(entry);
            if (recent.size() > MOST_RECENT) {
                recent.remove(random.nextInt(MOST_RECENT));
            }
        }
        return null;
    }

    /** Favours cheap inputs, and those on which the changed code did something. */
    public Entry<T> pick() {
        if (!cheapest.isEmpty() && random.nextInt(4) == 0) {
            return pickCheapest();
        }
        List<Entry<T>> from = Arrays.asList(entries, changingState, recent).get(random.nextInt(3));
        from = from.isEmpty() ? entries : from;
        Entry<T> one = Lists.pick(from, random);
        Entry<T> other = Lists.pick(from, random);
        return one.cost <= 2 * other.cost ? one : other;
    }

    /** Favours those that came by a way which no input has taken. */
    private Entry<T> pickCheapest() {
        List<Entry<T>> all = new ArrayList<>(cheapest.values());
        Entry<T> one = Lists.pick(all, random);
        return one.comparisons.stream().anyMatch(Operands::isOpen) ? one : Lists.pick(all, random);
    }

    /** Counts are told apart by their order of magnitude. */
    private static boolean learn(byte[] known, Trace trace) {
        boolean novel = false;
        for (int i = 0; i < known.length; i++) {
            if (trace.features[i] != 0) {
                int magnitude = Integer.highestOneBit(trace.features[i]);
                novel |= (known[i] & magnitude) == 0;
                known[i] |= (byte) magnitude;
            }
        }
        return novel;
    }

    public static final class Entry<T> {
        public final T input;
        public final List<Operands> comparisons = new ArrayList<>();
        final long cost;

        Entry(T input, long size, Observation original, Observation variant) {
            this.input = input;
            comparisons.addAll(original.trace.comparisons);
            comparisons.addAll(variant.trace.comparisons);
            cost = original.steps + size;
        }
    }
}
