package dev.ginrs.worker.production;

import dev.ginrs.worker.MethodRef;
import java.util.ArrayList;
import java.util.List;

/** A recording's execution samples, by their innermost frame in the project. */
final class Profile {
    long samples;
    final List<Frame> frames = new ArrayList<>();
    /** The engine's {@code Problem}, or null. */
    Object problem;

    static final class Frame {
        MethodRef method;
        /** 0 when unknown. */
        int line;
        long samples;
    }
}
