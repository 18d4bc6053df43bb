package dev.ginrs.worker.jfr;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.inputs.Builder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;
import org.objectweb.asm.Type;

/** Charges each sample of execution or allocation to the frames of the project's classes. */
final class SampleReader {
    static final String SAMPLE = "jdk.ExecutionSample";
    /** Unlike the newer sampled event, these exist wherever Flight Recorder does. */
    static final List<String> ALLOCATIONS =
            Arrays.asList("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB");
    private static final List<String> SAMPLES = Arrays.asList(SAMPLE, "jdk.CPUTimeSample");

    private final Predicate<String> isMain;
    private final Profile profile;
    private final Map<String, Boolean> known = new HashMap<>();
    private final Map<List<Object>, Profile.Frame> frames = new HashMap<>();

    SampleReader(Predicate<String> isMain, Profile profile) {
        this.isMain = isMain;
        this.profile = profile;
    }

    void read(Path path) throws IOException {
        try (RecordingFile recording = new RecordingFile(path)) {
            while (recording.hasMoreEvents()) {
                RecordedEvent event = recording.readEvent();
                String kind = event.getEventType().getName();
                if (SAMPLES.contains(kind) && event.getStackTrace() != null) {
                    charge(event.getStackTrace());
                } else if (ALLOCATIONS.contains(kind) && event.getStackTrace() != null) {
                    chargeAllocation(event);
                } else if (kind.equals("jdk.NativeMethodSample")) {
                    profile.inNativeCode++;
                }
            }
        }
    }

    private void charge(RecordedStackTrace stack) {
        List<RecordedFrame> all = stack.getFrames();
        if (isSetUp(all)) {
            return;
        }
        Set<Profile.Frame> ours = new LinkedHashSet<>();
        Profile.Frame inner = null;
        for (int i = 0; i < all.size(); i++) {
            if (isOurs(all.get(i))) {
                Profile.Frame frame = frameAt(all.get(i));
                if (inner != null) {
                    inner.callers.merge(nameOf(all.get(i)), 1L, Long::sum);
                }
                // A recursion passes the same line again, and counts once.
                inner = ours.add(frame) ? frame : null;
                if (inner != null && i > 0) {
                    frame.callees.merge(nameOf(all.get(i - 1)), 1L, Long::sum);
                }
            }
        }
        profile.samples++;
        profile.truncated += ours.isEmpty() && stack.isTruncated() ? 1 : 0;
        ours.stream().findFirst().ifPresent(frame -> frame.innermost++);
        ours.forEach(frame -> frame.onStack++);
    }

    /** An object that needs a new buffer stands for all that filled the last one. */
    private void chargeAllocation(RecordedEvent event) {
        List<RecordedFrame> all = event.getStackTrace().getFrames();
        RecordedClass type = event.getClass("objectClass");
        if (type == null || isSetUp(all)) {
            return;
        }
        long bytes = event.getLong(event.hasField("tlabSize") ? "tlabSize" : "allocationSize");
        String name = type.getName().startsWith("[") ? Type.getType(type.getName()).getClassName() : type.getName();
        all.stream().filter(this::isOurs).findFirst()
                .ifPresent(frame -> frameAt(frame).allocated.merge(shortName(name), bytes, Long::sum));
    }

    /** The inputs of a workload's call are being made, which is no part of it. */
    private static boolean isSetUp(List<RecordedFrame> stack) {
        return stack.stream().anyMatch(frame -> ownerOf(frame).equals(Builder.class.getName()));
    }

    private boolean isOurs(RecordedFrame frame) {
        return known.computeIfAbsent(ownerOf(frame), isMain::test);
    }

    private static String ownerOf(RecordedFrame frame) {
        RecordedMethod method = frame.getMethod();
        return method == null || method.getType() == null ? "" : method.getType().getName();
    }

    private static String nameOf(RecordedFrame frame) {
        return frame.getMethod() == null ? "unknown" : shortName(ownerOf(frame)) + "." + frame.getMethod().getName();
    }

    /** The JVM numbers a lambda's class anew in each run. */
    private static String shortName(String type) {
        return type.substring(type.replaceFirst("\\$\\$Lambda.*", "").lastIndexOf('.') + 1)
                .replaceFirst("\\$\\$Lambda.*", "\\$lambda");
    }

    private Profile.Frame frameAt(RecordedFrame recorded) {
        MethodRef method =
                new MethodRef(ownerOf(recorded), recorded.getMethod().getName(), recorded.getMethod().getDescriptor());
        int line = Math.max(0, recorded.getLineNumber());
        return frames.computeIfAbsent(Arrays.asList(method.owner, method.name, method.descriptor, line), key -> {
            Profile.Frame frame = new Profile.Frame();
            frame.method = method;
            frame.line = line;
            profile.frames.add(frame);
            return frame;
        });
    }
}
