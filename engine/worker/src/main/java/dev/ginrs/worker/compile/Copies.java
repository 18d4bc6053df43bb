package dev.ginrs.worker.compile;

import java.util.Map;
import java.util.TreeMap;

/** A skeleton's text, with a numbered copy of the method for each body. */
final class Copies {
    private static final String NAME = "gin$";

    private final StringBuilder text;
    private final String head;
    private final String tail;
    /** The number of the copy that starts at each position, or null where the skeleton goes on. */
    private final TreeMap<Long, Integer> starts = new TreeMap<>();

    /** {@code head} and {@code tail} are the method's header on either side of its name. */
    Copies(String before, String head, String tail) {
        this.text = new StringBuilder(before);
        this.head = head;
        this.tail = tail;
    }

    static String name(int number) {
        return NAME + number;
    }

    void add(int number, String body) {
        starts.put((long) text.length(), number);
        text.append(head).append(name(number)).append(tail).append(body).append('\n');
        starts.put((long) text.length(), null);
    }

    int size() {
        return starts.size() - 1;
    }

    String followedBy(String after) {
        return text + after;
    }

    /** Null outside the copies. */
    Integer numberAt(long position) {
        Map.Entry<Long, Integer> start = starts.floorEntry(position);
        return start == null ? null : start.getValue();
    }

    /** Whether a body's last character lies just before this position. */
    boolean endsAt(long position) {
        return starts.containsKey(position + 1);
    }
}
