package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.Input;
import dev.ginrs.worker.behaviour.run.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The inputs that are worth varying: each made the code go some way that no earlier one did. */
final class Corpus {
    private static final int SMALL = 120;
    private static final int MOST_RECENT = 64;

    private final List<Entry> entries = new ArrayList<>();
    private final List<Entry> changingState = new ArrayList<>();
    /** Some ordinary inputs are kept too, since the JDK has no probes and what is new to its code does not show. */
    private final List<Entry> recent = new ArrayList<>();
    private final byte[][] known = new byte[2][Trace.FEATURES];
    private final Random random;

    Corpus(Random random) {
        this.random = random;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Keeps the input if it is novel or {@code wanted}. */
    void offer(Comparison.Pair pair, boolean wanted) {
        boolean novel = learn(known[0], pair.original.trace) | learn(known[1], pair.variant.trace);
        if (novel || wanted) {
            Entry entry = new Entry(pair);
            entries.add(entry);
            if (pair.original.trace.changedState() || pair.variant.trace.changedState()) {
                changingState.add(entry);
            }
        } else if (pair.input.size() < SMALL && random.nextInt(8) == 0) {
            recent.add(new Entry(pair));
            if (recent.size() > MOST_RECENT) {
                recent.remove(random.nextInt(MOST_RECENT));
            }
        }
    }

    /** Favours cheap inputs, and those on which the changed code did something. */
    Entry pick() {
        List<Entry> from = Arrays.asList(entries, changingState, recent).get(random.nextInt(3));
        from = from.isEmpty() ? entries : from;
        Entry one = Lists.pick(from, random);
        Entry other = Lists.pick(from, random);
        return one.cost <= 2 * other.cost ? one : other;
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

    static final class Entry {
        final Input input;
        final List<Number[]> comparisons = new ArrayList<>();
        final long cost;

        Entry(Comparison.Pair pair) {
            input = pair.input;
            comparisons.addAll(pair.original.trace.comparisons);
            comparisons.addAll(pair.variant.trace.comparisons);
            cost = pair.original.steps + input.size();
        }
    }
}
