package dev.ginrs.worker.jfr;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.inputs.Builder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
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
        read(path, (event, stack) -> { });
    }

    /** Also shows each sample of execution to a listener. */
    void read(Path path, BiConsumer<RecordedEvent, List<StackFrame>> listener) throws IOException {
        try (RecordingFile recording = new RecordingFile(path)) {
            while (recording.hasMoreEvents()) {
                RecordedEvent event = recording.readEvent();
                String kind = event.getEventType().getName();
                if (SAMPLES.contains(kind) && event.getStackTrace() != null) {
                    List<StackFrame> stack = StackFrame.ofRecorded(event.getStackTrace());
                    charge(stack, 1);
                    profile.truncated += event.getStackTrace().isTruncated() && !innermost(stack).isPresent() ? 1 : 0;
                    listener.accept(event, stack);
                } else if (ALLOCATIONS.contains(kind) && event.getStackTrace() != null) {
                    chargeAllocation(event);
                } else if (kind.equals("jdk.NativeMethodSample")) {
                    profile.inNativeCode++;
                }
            }
        }
    }

    void charge(List<StackFrame> stack, long count) {
        if (isSetUp(stack)) {
            return;
        }
        Set<Profile.Frame> ours = new LinkedHashSet<>();
        Profile.Frame inner = null;
        for (int i = 0; i < stack.size(); i++) {
            if (isOurs(stack.get(i))) {
                Profile.Frame frame = frameAt(stack.get(i));
                if (inner != null) {
                    inner.callers.merge(nameOf(stack.get(i)), count, Long::sum);
                }
                // A recursion passes the same line again, and counts once.
                inner = ours.add(frame) ? frame : null;
                if (inner != null && i > 0) {
                    frame.callees.merge(nameOf(stack.get(i - 1)), count, Long::sum);
                }
            }
        }
        profile.samples += count;
        ours.stream().findFirst().ifPresent(frame -> frame.innermost += count);
        Set<String> methods = new HashSet<>();
        for (Profile.Frame frame : ours) {
            frame.onStack += count;
            frame.repeated += isFirst(frame.method, methods) ? 0 : count;
        }
    }

    /** A lambda knows only the name of the method that holds it, and that method lies further out. */
    private static boolean isFirst(MethodRef method, Set<String> seen) {
        String holder = method.owner + "." + method.name.replaceFirst("^lambda\\$(.*)\\$\\d+$", "$1");
        return method.name.startsWith("lambda$") ? seen.add(holder)
                : seen.add(holder + "." + method.descriptor) & !seen.remove(holder);
    }

    /** Names the project's methods on a stack, as {@link LostSamples} needs them. */
    List<String> methodsIn(List<StackFrame> stack) {
        return isSetUp(stack) ? null : Lists.map(Lists.filter(stack, this::isOurs), StackFrame::name);
    }

    /** An object that needs a new buffer stands for all that filled the last one. */
    private void chargeAllocation(RecordedEvent event) {
        List<StackFrame> stack = StackFrame.ofRecorded(event.getStackTrace());
        RecordedClass type = event.getClass("objectClass");
        if (type == null || isSetUp(stack)) {
            return;
        }
        long bytes = event.getLong(event.hasField("tlabSize") ? "tlabSize" : "allocationSize");
        String name = type.getName().startsWith("[") ? Type.getType(type.getName()).getClassName() : type.getName();
        innermost(stack).ifPresent(frame -> frameAt(frame).allocated.merge(shortName(name), bytes, Long::sum));
    }

    /** The inputs of a workload's call are being made, which is no part of it. */
    private static boolean isSetUp(List<StackFrame> stack) {
        return stack.stream().anyMatch(frame -> frame.method.owner.equals(Builder.class.getName()));
    }

    private Optional<StackFrame> innermost(List<StackFrame> stack) {
        return stack.stream().filter(this::isOurs).findFirst();
    }

    private boolean isOurs(StackFrame frame) {
        return known.computeIfAbsent(frame.method.owner, isMain::test);
    }

    private static String nameOf(StackFrame frame) {
        return shortName(frame.method.owner) + "." + frame.method.name;
    }

    /** The JVM numbers a lambda's class anew in each run. */
    private static String shortName(String type) {
        return type.substring(type.replaceFirst("\\$\\$Lambda.*", "").lastIndexOf('.') + 1)
                .replaceFirst("\\$\\$Lambda.*", "\\$lambda");
    }

    private Profile.Frame frameAt(StackFrame seen) {
        return frames.computeIfAbsent(Arrays.asList(seen.name(), seen.method.descriptor, seen.line), key -> {
            Profile.Frame frame = new Profile.Frame();
            frame.method = seen.method;
            frame.line = seen.line;
            profile.frames.add(frame);
            return frame;
        });
    }
}
