package dev.ginrs.worker.profile.taps;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/**
 * One thread's tree of calls, and where in it the thread is.
 *
 * <p>Between two steps, which are entries and exits, all allocation belongs to one node. Reading it costs far more than
 * a small method does, so among much-called methods only some stretches are read. They are drawn by a fixed sequence,
 * which gives the same figures in every run.
 */
final class Track {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final int NO_METHOD = -1;

    /** Once the tree has so many nodes, a method under new callers is filed as if a test had called it. */
    private static final int MAX_NODES = 20_000;
    /** Allocation is read at every one of a test's first so many steps. */
    private static final int EXACT_STEPS = 100_000;
    private static final int MAX_GAP = 1024;
    /** The gap between draws grows by one after so many of them. */
    private static final int DRAWS_PER_GAP = 1024;
    /** On older JDKs, asking for the allocated bytes itself allocates this many. */
    private static final long BYTES_TO_ASK = bytesToAsk();

    final Thread thread;
    /** The root stands for the tests, and for all other code that is not the project's. */
    final Node root = new Node(this, null, NO_METHOD, 0);
    final Node aside = new Node(this, null, NO_METHOD, 0);

    Node current = root;
    /** The number of steps until allocation is next read. */
    int countdown;
    /** The thread is in the profiler's own bookkeeping, whose time and work are charged to no method. */
    volatile boolean busy;

    Track neighbour;
    Track older;
    boolean spent;
    long id;
    long sampledNanos = -1;

    private int nodes;
    private long lastBytes;
    private int lastCountdown;
    /** The last reading was not a random sample, so the stretch after it stands for no other. */
    private boolean lastAlways;
    private int draws;
    private int exactSteps;
    private int random;
    /** How many unread stretches the one under way stands for, if it was drawn. */
    private int weight;

    Track(Thread thread) {
        this.thread = thread;
    }

    @SuppressWarnings("deprecation")
    void begin() {
        busy = true;
        try {
            id = thread.getId();
            lastBytes = THREADS.getThreadAllocatedBytes(id);
        } finally {
            busy = false;
        }
    }

    /** Ends a stretch in a node, at the entry or exit of a callee. */
    void meter(Node node, Node callee) {
        if (busy) {
            return;
        }
        busy = true;
        try {
            long bytes = allocatedSinceReading();
            boolean always = callee.calls <= Node.METERED_CALLS;
            if (lastCountdown - countdown <= 1) {
                node.bytes += bytes;
                long guess = always || lastAlways ? 0 : bytes * weight;
                node.guessedBytes += guess;
                node.variance += (double) guess * guess;
            } else {
                node.unplacedBytes += bytes;
            }
            draw();
            lastCountdown = countdown;
            lastAlways = always;
        } finally {
            busy = false;
        }
    }

    /** Finds or makes the node for a call that a caller has not made before. */
    Node grow(Node caller, int method) {
        Node known = nodes < MAX_NODES ? null : top(caller).callee(method);
        if (known != null || busy) {
            return known != null ? known : new Node(this, caller, method, 0);
        }
        busy = true;
        try {
            // What was allocated so far is charged at the next reading, and what is allocated here never.
            long owed = allocatedSinceReading();
            Node parent = nodes < MAX_NODES ? caller : top(caller);
            Node node = calleeOf(parent, method);
            parent.link(node);
            allocatedSinceReading();
            lastBytes -= owed;
            return node;
        } finally {
            busy = false;
        }
    }

    void leaveConstructors() {
        while (current.delegating) {
            current.delegating = false;
            current = current.parent;
        }
    }

    /**
     * Makes the next test's figures independent of earlier ones. Only the thread itself may call this, and only outside
     * the project's code.
     */
    void restart() {
        root.forgetCallees();
        aside.forgetCallees();
        nodes = 0;
        draws = 0;
        exactSteps = 0;
        random = 0;
        weight = 0;
        countdown = 0;
        lastCountdown = 0;
    }

    /** Recursion returns to an earlier node, unless that would drop a method from the chain. */
    private Node calleeOf(Node caller, int method) {
        Node earlier = caller;
        while (earlier != null && earlier.method != method) {
            earlier = earlier.parent;
        }
        if (earlier != null && earlier.variety == caller.variety) {
            return earlier;
        }
        nodes++;
        return new Node(this, caller, method, caller.variety + (earlier == null ? 1 : 0));
    }

    private static Node top(Node node) {
        Node top = node;
        while (top.parent != null) {
            top = top.parent;
        }
        return top;
    }

    private void draw() {
        int gap = 1 + draws / DRAWS_PER_GAP;
        if (countdown > 0) {
            weight = 0;
        } else if (exactSteps < EXACT_STEPS) {
            exactSteps++;
            countdown = 1;
        } else if (weight == 0) {
            weight = gap + 1;
            countdown = 1;
        } else {
            weight = 0;
            draws += gap < MAX_GAP ? 1 : 0;
            random = random * 1_664_525 + 1_013_904_223;
            countdown = 1 + (random >>> 8) % (2 * gap + 1);
        }
    }

    private long allocatedSinceReading() {
        long before = lastBytes;
        lastBytes = THREADS.getThreadAllocatedBytes(id);
        // Virtual threads have no figure.
        return lastBytes < 0 || lastBytes < before + BYTES_TO_ASK ? 0 : lastBytes - before - BYTES_TO_ASK;
    }

    @SuppressWarnings("deprecation")
    private static long bytesToAsk() {
        long self = Thread.currentThread().getId();
        THREADS.getThreadAllocatedBytes(self);
        return -THREADS.getThreadAllocatedBytes(self) + THREADS.getThreadAllocatedBytes(self);
    }
}
