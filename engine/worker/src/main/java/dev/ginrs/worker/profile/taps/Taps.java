package dev.ginrs.worker.profile.taps;

import java.util.ArrayList;
import java.util.List;

/** Finds the calling thread's track. It uses none of the JDK's collections, since those are counted themselves. */
public final class Taps {
    private static final int BUCKETS = 1 << 12;
    private static final Track[] BY_THREAD = new Track[BUCKETS];

    /** The track of the busiest thread is found without a look-up. A stale value only costs that look-up. */
    private static Track busiest = new Track(null);
    private static Track newest;

    private Taps() {
    }

    /** Returns the node that the calling thread is in. */
    public static Node current() {
        Track track = busiest;
        return (track.thread == Thread.currentThread() ? track : findOrAdd()).current;
    }

    /** Adds work that the JDK did to the innermost project method of the calling thread. */
    public static void work(long units) {
        Track track = charged();
        if (track != null) {
            track.current.work += units;
        }
    }

    /** A library's method asks this as it begins, and hands the answer to {@link #leaveLibrary}. */
    public static long workOutsideLibraries() {
        Track track = charged();
        return track == null ? 0 : track.current.work - track.current.libraryWork;
    }

    /** All work since the method began is the library's, that of the JDK included. */
    public static void leaveLibrary(long outside) {
        Track track = charged();
        if (track != null) {
            track.current.libraryWork = track.current.work - outside;
        }
    }

    private static Track charged() {
        Track track = busiest;
        if (track.thread != Thread.currentThread()) {
            track = find(Thread.currentThread());
        }
        return track == null || track.busy ? null : track;
    }

    /** Returns the work that the calling thread has done in its current node. */
    public static long workSoFar() {
        return current().work;
    }

    static void prefer(Track track) {
        if (busiest != track) {
            busiest = track;
        }
    }

    static List<Track> tracks() {
        List<Track> tracks = new ArrayList<>();
        for (Track track = newest(); track != null; track = track.older) {
            tracks.add(track);
        }
        return tracks;
    }

    /** Drops the tracks of threads that have ended. */
    static synchronized void sweep() {
        Track kept = null;
        for (Track track = newest; track != null; track = track.older) {
            if (!track.spent) {
                kept = track;
                continue;
            }
            if (kept == null) {
                newest = track.older;
            } else {
                kept.older = track.older;
            }
            int bucket = bucket(track.thread);
            if (BY_THREAD[bucket] == track) {
                BY_THREAD[bucket] = track.neighbour;
            }
            for (Track other = BY_THREAD[bucket]; other != null; other = other.neighbour) {
                other.neighbour = other.neighbour == track ? track.neighbour : other.neighbour;
            }
        }
    }

    private static synchronized Track newest() {
        return newest;
    }

    private static Track findOrAdd() {
        Thread thread = Thread.currentThread();
        Track track = find(thread);
        if (track == null) {
            track = add(thread);
            track.begin();
        }
        return track;
    }

    private static Track find(Thread thread) {
        Track track = BY_THREAD[bucket(thread)];
        while (track != null && track.thread != thread) {
            track = track.neighbour;
        }
        return track;
    }

    /** Threads read the buckets without the lock and may miss a track, so this looks again before it adds one. */
    private static synchronized Track add(Thread thread) {
        Track track = find(thread);
        if (track == null) {
            track = new Track(thread);
            track.neighbour = BY_THREAD[bucket(thread)];
            track.older = newest;
            BY_THREAD[bucket(thread)] = track;
            newest = track;
            busiest = track;
        }
        return track;
    }

    private static int bucket(Thread thread) {
        return System.identityHashCode(thread) & (BUCKETS - 1);
    }
}
