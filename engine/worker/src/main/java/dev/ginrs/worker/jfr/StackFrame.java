package dev.ginrs.worker.jfr;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import java.util.Arrays;
import java.util.List;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;

/** One frame of a sample, whichever sampler took it. */
final class StackFrame {
    /** A part that the sampler does not tell is empty. */
    final MethodRef method;
    /** This is 0 when unknown. */
    final int line;

    private StackFrame(MethodRef method, int line) {
        this.method = method;
        this.line = Math.max(0, line);
    }

    static List<StackFrame> ofRecorded(RecordedStackTrace stack) {
        return Lists.map(stack.getFrames(), StackFrame::from);
    }

    static List<StackFrame> of(StackTraceElement[] stack) {
        return Lists.map(Arrays.asList(stack), frame ->
                new StackFrame(new MethodRef(frame.getClassName(), frame.getMethodName(), ""), frame.getLineNumber()));
    }

    private static StackFrame from(RecordedFrame frame) {
        RecordedMethod method = frame.getMethod();
        return new StackFrame(method == null || method.getType() == null ? new MethodRef("", "unknown", "")
                : new MethodRef(method.getType().getName(), method.getName(), method.getDescriptor()),
                frame.getLineNumber());
    }

    /** Overloads share this name, since only one of the samplers tells them apart. */
    String name() {
        return method.owner + "." + method.name;
    }
}
