package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Answers;
import dev.ginrs.worker.runtime.Guard;

/**
 * What probed code calls. A {@code site} is an index into the sites of its version's evidence; a negative one only
 * tells places apart, to guide the choice of inputs.
 */
public final class TraceHooks {
    private static final int LARGEST_ARRAY = 1 << 22;
    private static final int PROBED_STEPS = 50_000;

    private static Trace current;

    private TraceHooks() {
    }

    static void follow(Trace trace) {
        current = trace;
        Answers.listener = trace == null ? null : trace::mockCalled;
    }

    public static void reached(int site) {
        if (isProbed()) {
            current.reached(site);
        }
    }

    public static void compareInts(int left, int right, int site) {
        compareLongs(left, right, site);
    }

    public static void compareLongs(long left, long right, int site) {
        if (isProbed()) {
            current.compared(left, right, site);
        }
    }

    public static void compareFloats(float left, float right, int site) {
        compareDoubles(left, right, site);
    }

    public static void compareDoubles(double left, double right, int site) {
        if (isProbed()) {
            current.compared(left, right, site);
        }
    }

    public static void compareObjects(Object left, Object right, int site) {
        compareLongs(left == right ? 0 : 1, 0, site);
    }

    public static void select(int key, int site) {
        if (isProbed()) {
            current.selected(key, site);
        }
    }

    public static void store(Object old, Object value, int site) {
        if (isProbed()) {
            current.stored(old, value, site);
        }
    }

    /** Returns what {@link #after} needs to know of the moment before the call. */
    public static Object before(Object[] operands, int site) {
        return isProbed() ? current.entered(operands, site) : null;
    }

    public static void after(Object result, Object[] operands, Object before, int site) {
        if (isProbed()) {
            current.left(result, operands, before, site);
        }
    }

    public static void effect(Object[] operands, String name) {
        if (isFollowed()) {
            current.effect(name, operands);
        }
    }

    /** Stands before a call that would wait, or ask the network about a made-up name. */
    public static void refuse(String name) {
        if (isFollowed()) {
            current.abandon("makes " + name);
        }
    }

    public static void allocate(int length) {
        if (length > LARGEST_ARRAY && isFollowed() && current.limitsArrays) {
            current.abandon("allocates a huge array");
        }
    }

    /** Comes before each use of a static field that may change or hold something that does. */
    public static void touch(String field) {
        if (isFollowed() && current.statics != null) {
            current.statics.touch(field);
        }
    }

    /** A static initialiser runs once, for whichever input comes first, so it is no part of any call. */
    public static void initialising(int step) {
        Trace trace = current;
        if (trace != null && trace.thread == Thread.currentThread()) {
            trace.initialisers += step;
        }
    }

    /** Only the start of a long run gives evidence, which keeps an endless one cheap. */
    private static boolean isProbed() {
        return Guard.steps() < PROBED_STEPS && isFollowed();
    }

    private static boolean isFollowed() {
        Trace trace = current;
        return trace != null && trace.initialisers == 0 && trace.thread == Thread.currentThread();
    }
}
