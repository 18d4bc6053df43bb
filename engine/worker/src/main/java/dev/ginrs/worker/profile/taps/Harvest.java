package dev.ginrs.worker.profile.taps;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** What all threads have counted since the last harvest. */
public final class Harvest {
    private static final int DEPTH = 0;
    private static final int METHOD = 1;
    private static final int CALLS = 2;
    private static final int BYTES = 5;
    private static final int VARIANCE = 7;
    private static final int UNPLACED = 8;
    private static final int GUESSED = 9;
    private static final int IN_LIBRARIES = 10;
    private static final double KIB_SQUARED = 1 << 20;
    /**
     * Estimates are scaled up by at most this factor. If they fall further short, they have missed a rare and large
     * allocation, which is left to the anchor.
     */
    private static final double MAX_CORRECTION = 1.25;

    /** Each row has depth, method, calls, blocks, work, bytes, nanoseconds and variance; its callees follow it. */
    public final List<long[]> stacks = new ArrayList<>();
    /** These are such rows for what static initialisers ran. */
    public final List<long[]> initialisation = new ArrayList<>();
    /** So much of the work in {@link #stacks} was done in libraries. */
    public long libraryWork;

    private Harvest() {
    }

    public static Harvest take() {
        Track own = Taps.current().track;
        own.leaveConstructors();
        own.current.enterUnmetered();
        Harvest harvest = new Harvest();
        synchronized (Clock.class) {
            for (Track track : Taps.tracks()) {
                track.spent = !track.thread.isAlive();
                harvest.libraryWork += collect(track.root, harvest.stacks);
                collect(track.aside, harvest.initialisation);
            }
            Taps.sweep();
        }
        if (own.current == own.root) {
            own.restart();
        }
        Taps.prefer(own);
        return harvest;
    }

    public static int methodOf(long[] row) {
        return (int) row[METHOD];
    }

    /** Returns the work of libraries in the rows that it adds. */
    private static long collect(Node root, List<long[]> rows) {
        List<Entry> entries = new ArrayList<>();
        Deque<Entry> pending = new ArrayDeque<>();
        pending.push(new Entry(root, null));
        while (!pending.isEmpty()) {
            Entry entry = pending.pop();
            entries.add(entry);
            for (Node callee : entry.node.callees) {
                if (callee != null && callee.parent == entry.node) {
                    pending.push(new Entry(callee, entry));
                }
            }
        }
        // Callees go first, so that an anchor is settled after all the nodes that take a share of its bytes.
        for (int index = entries.size() - 1; index >= 0; index--) {
            entries.get(index).settle();
        }
        long libraryWork = 0;
        for (Entry entry : entries) {
            if (entry.caller != null && entry.hasNews) {
                rows.add(Arrays.copyOf(entry.row, VARIANCE + 1));
                libraryWork += entry.row[IN_LIBRARIES];
            }
        }
        return Math.max(0, libraryWork);
    }

    private static final class Entry {
        final Node node;
        final Entry caller;
        /**
         * The nearest node up the chain whose allocation was read at every entry and exit. Bytes that could not be
         * placed belong to that node or its callees.
         */
        final Entry anchor;
        final long[] row;
        long unplaced;
        long guessed;
        long placed;
        boolean hasNews;

        Entry(Node node, Entry caller) {
            this.node = node;
            this.caller = caller;
            anchor = caller == null || node.calls <= Node.METERED_CALLS ? this : caller.anchor;
            long[] counts = {0, 0, node.calls, node.blocks, node.work, node.bytes, node.nanos,
                (long) (node.variance / KIB_SQUARED), node.unplacedBytes, node.guessedBytes, node.libraryWork};
            row = counts.clone();
            for (int column = CALLS; column < row.length; column++) {
                row[column] -= node.reported == null ? 0 : node.reported[column];
                hasNews |= row[column] != 0;
            }
            node.reported = counts;
            row[DEPTH] = caller == null ? -1 : caller.row[DEPTH] + 1;
            row[METHOD] = node.method;
            anchor.unplaced += row[UNPLACED];
            anchor.guessed += row[GUESSED];
        }

        void settle() {
            if (anchor == this) {
                row[BYTES] += unplaced - placed;
            } else if (row[GUESSED] > 0) {
                double correction = Math.min(MAX_CORRECTION, (double) anchor.unplaced / anchor.guessed);
                long share = (long) (row[GUESSED] * correction);
                row[BYTES] += share;
                anchor.placed += share;
            }
            if (caller != null) {
                caller.hasNews |= hasNews;
            }
        }
    }
}
