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
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Charges each execution sample to the frames of the project's classes. */
final class SampleReader {
    static final String SAMPLE = "jdk.ExecutionSample";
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
                } else if (kind.equals("jdk.NativeMethodSample")) {
                    profile.inNativeCode++;
                }
            }
        }
    }

    private void charge(RecordedStackTrace stack) {
        Set<Profile.Frame> ours = new LinkedHashSet<>();
        for (RecordedFrame frame : stack.getFrames()) {
            RecordedMethod method = frame.getMethod();
            String owner = method == null || method.getType() == null ? "" : method.getType().getName();
            if (owner.equals(Builder.class.getName())) {
                // The inputs of a workload's call are being made, which is no part of it.
                return;
            } else if (known.computeIfAbsent(owner, isMain::test)) {
                ours.add(frameAt(new MethodRef(owner, method.getName(), method.getDescriptor()), frame));
            }
        }
        profile.samples++;
        profile.truncated += ours.isEmpty() && stack.isTruncated() ? 1 : 0;
        ours.stream().findFirst().ifPresent(frame -> frame.innermost++);
        ours.forEach(frame -> frame.onStack++);
    }

    private Profile.Frame frameAt(MethodRef method, RecordedFrame recorded) {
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
