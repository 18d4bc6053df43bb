package dev.ginrs.worker;

import dev.ginrs.worker.runtime.ClassPath;
import dev.ginrs.worker.runtime.ClassStore;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.GlobalState;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.runtime.ProjectLoader;
import java.io.File;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The first request to a test JVM, and from then on its view of one module. */
public final class Session implements Operation {
    private static Session current;

    private List<String> mainFolders;
    private List<String> testFolders;
    private String ownFolder;
    private Map<String, String> properties;

    private transient String ownUrl;
    private transient ClassStore classes;
    private final transient Map<String, byte[]> guarded = new ConcurrentHashMap<>();

    public static Session current() {
        return current;
    }

    @Override
    public Void run(Channel channel) throws Exception {
        classes = new ClassStore(mainFolders, testFolders);
        ClassPath.prepare(classes, Agent.instrumentation());
        ownUrl = new File(ownFolder).toURI().getRawPath();
        properties.forEach(System::setProperty);
        GlobalState.silenceStreams();
        Effects.confineTo(ownFolder);
        current = this;
        return null;
    }

    public ClassStore classes() {
        return classes;
    }

    /** From now on, the classes in a folder are the whole project. */
    public void replaceProject(String folder) {
        classes = new ClassStore(Collections.singletonList(folder), Collections.emptyList());
        guarded.clear();
    }

    /** Holds this JVM's copy of the project, and its temporary files. */
    public String ownFolder() {
        return ownFolder;
    }

    /** Whether a text holds the path of {@link #ownFolder}, which differs from run to run. */
    public boolean isNamedIn(String text) {
        return text.contains(ownFolder) || text.contains(ownUrl);
    }

    /** The build's own bytes of a project or test class, or null for any other class. */
    public byte[] classBytes(String name) {
        return classes.bytes(name);
    }

    /** Loads fresh copies of the project's classes, preferring those of the overlay. Libraries are shared. */
    public ClassLoader plainLoader(Map<String, byte[]> overlay) {
        return loader(name -> overlay.containsKey(name) ? overlay.get(name) : classes.bytes(name));
    }

    /** Like {@link #plainLoader}, with every call and turn of a loop counted by the guard. */
    public ClassLoader guardedLoader(Map<String, byte[]> overlay) {
        Map<String, byte[]> instrumented = new HashMap<>();
        overlay.forEach((name, bytes) -> instrumented.put(name, Instrumenter.guard(bytes)));
        return loader(name -> instrumented.containsKey(name) ? instrumented.get(name) : guardedBytes(name));
    }

    public byte[] guardedBytes(String name) {
        byte[] bytes = classes.bytes(name);
        return bytes == null ? null : guarded.computeIfAbsent(name, key -> Instrumenter.guard(bytes));
    }

    public ClassLoader loader(Function<String, byte[]> definitions) {
        return new ProjectLoader(definitions, classes);
    }
}
