package dev.ginrs.worker.profile.taps;

/**
 * Samples processor time. It reads where each thread says that it is and stops none, so no sample waits for a
 * safepoint, and time in native code and the JIT's intrinsics is seen too.
 */
public final class Clock {
    private Clock() {
    }

    /** Charges each running thread's time since its last sample to the node that it is in. */
    public static synchronized void tick() {
        long most = 0;
        for (Track track : Taps.tracks()) {
            Node node = track.current;
            boolean busy = track.busy;
            // A thread that waits spent its time elsewhere, so that is kept for the next sample.
            if (track.id <= 0 || track.thread == Thread.currentThread()
                    || track.thread.getState() != Thread.State.RUNNABLE) {
                continue;
            }
            long now = Track.THREADS.getThreadCpuTime(track.id);
            long nanos = track.sampledNanos < 0 || now < 0 ? 0 : now - track.sampledNanos;
            track.sampledNanos = now;
            if (!busy) {
                node.nanos += nanos;
            }
            if (nanos > most && node.parent != null) {
                most = nanos;
                Taps.prefer(track);
            }
        }
    }
}
