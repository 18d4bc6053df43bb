package dev.ginrs.worker.production;

import dev.ginrs.worker.MethodRef;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Charges each execution sample to the innermost frame of a project class. */
final class SampleReader {
    private static final List<String> SAMPLES = Arrays.asList("jdk.ExecutionSample", "jdk.CPUTimeSample");

    private final List<String> folders;
    private final Profile profile;
    private final Map<String, Boolean> isOurs = new HashMap<>();
    private final Map<List<Object>, Profile.Frame> frames = new HashMap<>();

    SampleReader(List<String> folders, Profile profile) {
        this.folders = folders;
        this.profile = profile;
    }

    void read(Path path) throws IOException {
        try (RecordingFile recording = new RecordingFile(path)) {
            while (recording.hasMoreEvents()) {
                RecordedEvent event = recording.readEvent();
                if (SAMPLES.contains(event.getEventType().getName()) && event.getStackTrace() != null) {
                    profile.samples++;
                    charge(event.getStackTrace());
                }
            }
        }
    }

    private void charge(RecordedStackTrace stack) {
        for (RecordedFrame frame : stack.getFrames()) {
            RecordedMethod method = frame.getMethod();
            String owner = method == null || method.getType() == null ? null : method.getType().getName();
            if (owner != null && isOurs.computeIfAbsent(owner, this::hasClassFile)) {
                count(new MethodRef(owner, method.getName(), method.getDescriptor()), frame.getLineNumber());
                return;
            }
        }
    }

    private void count(MethodRef method, int line) {
        frames.computeIfAbsent(Arrays.asList(method.owner, method.name, method.descriptor, line), key -> {
            Profile.Frame frame = new Profile.Frame();
            frame.method = method;
            frame.line = Math.max(0, line);
            profile.frames.add(frame);
            return frame;
        }).samples++;
    }

    private boolean hasClassFile(String name) {
        return folders.stream().anyMatch(folder -> new File(folder, name.replace('.', '/') + ".class").isFile());
    }
}
