package dev.ginrs.worker.jfr;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.calls.Classes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A recording's execution samples, by their frames in the project. */
final class Profile {
    long samples;
    /** These samples lost their outer frames, and have none of the project among the rest. */
    long truncated;
    /** These were taken in native code, where a thread may only have waited. They are not among the others. */
    long inNativeCode;
    final List<Frame> frames = new ArrayList<>();
    /** The engine's {@code Problem}, or null. */
    Object problem;

    /** Early builds of Java 8 have no Flight Recorder. */
    static boolean isSupported() {
        return Classes.find("jdk.jfr.consumer.RecordingFile", null) != null;
    }

    static final class Frame {
        MethodRef method;
        /** 0 when unknown. */
        int line;
        /** In so many samples it is the innermost frame of the project. */
        long innermost;
        /** In so many it is anywhere on the stack. */
        long onStack;
        /** In so many of those, another line of its method or of that method's lambdas lies further in. */
        long repeated;
        /** These count the samples by the method that the line calls, and by the project's method that led here. */
        final Map<String, Long> callees = new TreeMap<>();
        final Map<String, Long> callers = new TreeMap<>();
        /** These are estimated bytes by class, where it is the innermost frame of the project. */
        final Map<String, Long> allocated = new TreeMap<>();
    }
}
