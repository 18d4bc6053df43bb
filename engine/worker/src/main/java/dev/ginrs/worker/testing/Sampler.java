package dev.ginrs.worker.testing;

import com.google.gson.annotations.SerializedName;
import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.ClassStore;
import dev.ginrs.worker.runtime.ProjectLoader;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Charges a thread's time and allocation to the innermost line of main code on its stack. */
final class Sampler {
    /** What one line cost, with the JDK and library code that it called. */
    static final class Line {
        @SerializedName("class")
        String owner;
        int line;
        long nanos;
        long bytes;

        Line(StackTraceElement frame) {
            owner = frame.getClassName();
            line = Math.max(0, frame.getLineNumber());
        }
    }

    final Libraries libraries;
    private final ClassStore classes;
    private final Map<StackTraceElement, Line> lines = new HashMap<>();
    private long lastNanos = System.nanoTime();
    private long lastBytes;

    Sampler(ClassStore classes) {
        this.classes = classes;
        libraries = new Libraries(classes);
    }

    /** Takes a sample only if the last is so old, since each stops the thread. */
    void sampleEvery(long millis, Thread thread) {
        if (System.nanoTime() - lastNanos >= TimeUnit.MILLISECONDS.toNanos(millis)) {
            sample(thread);
        }
    }

    void sample(Thread thread) {
        Thread.State state = thread.getState();
        StackTraceElement[] stack = thread.getStackTrace();
        long nanos = System.nanoTime();
        long bytes = Math.max(lastBytes, TestRun.allocatedBytes(thread));
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().equals(ProjectLoader.class.getName())
                    || frame.getClassName().equals(ClassPath.class.getName())) {
                break;
            }
            if (classes.isMain(frame.getClassName())) {
                Line line = lines.computeIfAbsent(frame, Line::new);
                line.nanos += nanos - lastNanos;
                line.bytes += bytes - lastBytes;
                break;
            }
        }
        libraries.charge(stack, state, nanos - lastNanos);
        lastNanos = nanos;
        lastBytes = bytes;
    }

    Collection<Line> lines() {
        return lines.values();
    }
}
