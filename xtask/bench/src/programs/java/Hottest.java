package bench;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** Profiles jobs with JFR, and charges each sample to the innermost method of the library. */
public final class Hottest {
    private static final int SYNTHETIC = 0x1000;

    private Hottest() {
    }

    /**
     * Takes the library's package, the batches to warm up with, those to record, and jobs that take turns. Prints each
     * method's share of all samples and its name, the hottest first.
     */
    public static void main(String[] arguments) throws Exception {
        List<Callable<?>> jobs = new ArrayList<>();
        for (String name : Arrays.copyOfRange(arguments, 3, arguments.length)) {
            jobs.add(Driver.job(name));
        }
        Callable<?> all = () -> {
            List<Object> outputs = new ArrayList<>();
            for (Callable<?> job : jobs) {
                outputs.add(job.call());
            }
            return outputs;
        };
        Driver.batches(all, Integer.parseInt(arguments[1]));
        List<RecordedEvent> samples = record(all, Integer.parseInt(arguments[2]));
        Map<String, Double> shares = new TreeMap<>();
        for (RecordedEvent sample : samples) {
            for (RecordedFrame frame : sample.getStackTrace().getFrames()) {
                String name = name(frame.getMethod(), arguments[0]);
                if (name != null) {
                    shares.merge(name, 1.0 / samples.size(), Double::sum);
                    break;
                }
            }
        }
        shares.entrySet().stream().sorted(Map.Entry.<String, Double>comparingByValue().reversed())
            .forEach(share -> System.out.println(share.getValue() + " " + share.getKey()));
    }

    private static List<RecordedEvent> record(Callable<?> job, int batches) throws Exception {
        Path file = Files.createTempFile("hottest", ".jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
            recording.start();
            Driver.batches(job, batches);
            recording.stop();
            recording.dump(file);
            return RecordingFile.readAllEvents(file);
        } finally {
            Files.delete(file);
        }
    }

    /** Gives the name that the source has for a method, or null if its caller is to be charged. */
    private static String name(RecordedMethod method, String library) throws ReflectiveOperationException {
        if (method.isHidden() || !method.getType().getName().startsWith(library + ".")) {
            return null;
        }
        Class<?> owner = Class.forName(method.getType().getName());
        if ((method.getModifiers() & SYNTHETIC) == 0) {
            MethodType type = MethodType.fromMethodDescriptorString(method.getDescriptor(), owner.getClassLoader());
            return name(owner, method.getName(), type.parameterArray());
        }
        // A lambda counts for the method around it, where its name tells which that is.
        Method[] around = Arrays.stream(owner.getDeclaredMethods())
            .filter(it -> method.getName().startsWith("lambda$" + it.getName() + "$")).toArray(Method[]::new);
        return around.length == 1 ? name(owner, around[0].getName(), around[0].getParameterTypes()) : null;
    }

    private static String name(Class<?> owner, String method, Class<?>[] parameters) throws IllegalAccessException {
        String types = Arrays.stream(parameters).map(Class::getSimpleName).collect(Collectors.joining(","));
        return name(owner) + "." + method + "(" + types + ")";
    }

    /** An anonymous class is named after the constant that holds it, if there is one. */
    private static String name(Class<?> type) throws IllegalAccessException {
        if (type.isAnonymousClass()) {
            for (Field field : type.getEnclosingClass().getDeclaredFields()) {
                field.setAccessible(true);
                if (Modifier.isStatic(field.getModifiers()) && type.isInstance(field.get(null))) {
                    return type.getEnclosingClass().getName() + "$" + field.getName();
                }
            }
        }
        return type.getName();
    }
}
