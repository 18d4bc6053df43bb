package dev.ginrs.worker.profile.taps;

/** A method under one chain of callers, on one thread. Only that thread counts in it. */
public final class Node {
    /** For so many calls, allocation is read at each entry and exit. */
    static final int METERED_CALLS = 200;
    private static final Node[] NONE = new Node[1];

    final Track track;
    final Node parent;
    final int method;
    /** How many different methods the chain has. */
    final int variety;

    /** This is a hash table by method. Under recursion an entry may be a node further up the chain. */
    Node[] callees = NONE;
    private int calleeCount;
    /** It is a constructor that is calling another. The JVM allows no exception handler around that call. */
    boolean delegating;

    long calls;
    long blocks;
    long work;
    /** So much of the work was done in libraries. */
    long libraryWork;
    long nanos;
    /** These bytes are known to be this node's. */
    long bytes;
    /** These bytes were allocated between two readings that had several nodes between them. */
    long unplacedBytes;
    /** The sampled readings suggest that this node allocated so many of the unplaced bytes. */
    long guessedBytes;
    /** The variance of that estimate. */
    double variance;
    /** The counts as they were at the last harvest. */
    long[] reported;

    Node(Track track, Node parent, int method, int variety) {
        this.track = track;
        this.parent = parent;
        this.method = method;
        this.variety = variety;
    }

    /** A method calls this on its caller's node as it begins, and gets its own node. */
    public Node enter(int callee) {
        Node[] table = callees;
        Node node = table[callee & (table.length - 1)];
        if (node == null || node.method != callee) {
            node = find(callee);
        }
        Track own = track;
        if (--own.countdown <= 0 | ++node.calls <= METERED_CALLS) {
            own.meter(this, node);
        }
        own.current = node;
        return node;
    }

    /** Called instead of {@link #enter} by static initialisers, class loading and linking. */
    public Node enterAside() {
        Node aside = enterUnmetered();
        track.current = aside;
        return aside;
    }

    /** Called instead by code whose time counts, and whose allocation does not. */
    public Node enterUnmetered() {
        track.countdown--;
        track.meter(this, track.aside);
        return track.aside;
    }

    public void exit(Node caller, long blocksRun, long workDone) {
        Track own = track;
        blocks += blocksRun;
        work += workDone;
        own.current = caller;
        if (--own.countdown <= 0 | calls <= METERED_CALLS) {
            own.meter(this, this);
        }
    }

    /** Called when a constructor throws, which also ends the constructors that delegated to it. */
    public void abort(Node caller, long blocksRun, long workDone) {
        exit(caller, blocksRun, workDone);
        track.leaveConstructors();
    }

    public void delegate() {
        delegating = true;
    }

    /** Called when this method has caught an exception, or is back from another constructor. */
    public void resume() {
        delegating = false;
        track.current = this;
    }

    /** Gives a value that tells the outermost call of the project that is under way from all others, or 0. */
    public long outermostCall() {
        Node top = this;
        while (top.parent != null && top.parent.parent != null) {
            top = top.parent;
        }
        return top.parent == null ? 0 : (long) top.method << Integer.SIZE | top.calls;
    }

    void forgetCallees() {
        callees = NONE;
        calleeCount = 0;
    }

    Node callee(int wanted) {
        return callees[slot(callees, wanted)];
    }

    void link(Node callee) {
        if (4 * ++calleeCount > callees.length) {
            Node[] larger = new Node[4 * callees.length];
            for (Node known : callees) {
                if (known != null) {
                    larger[slot(larger, known.method)] = known;
                }
            }
            callees = larger;
        }
        callees[slot(callees, callee.method)] = callee;
    }

    private Node find(int wanted) {
        Node known = callee(wanted);
        return known != null ? known : track.grow(this, wanted);
    }

    private static int slot(Node[] table, int method) {
        int slot = method & (table.length - 1);
        while (table[slot] != null && table[slot].method != method) {
            slot = (slot + 1) & (table.length - 1);
        }
        return slot;
    }
}
