package dev.ginrs.worker.compile;

import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** The compiler as one module's build runs it. */
public final class Javac {
    private static final int MAX_FILE_MANAGERS = 4;
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    /** Opening the class path is a large part of a small compile, and a file manager serves one thread. */
    private static final ThreadLocal<Map<List<List<String>>, StandardJavaFileManager>> FILES =
            ThreadLocal.withInitial(LinkedHashMap::new);

    private List<String> arguments;
    private List<String> classpath;
    private transient Release release;

    static boolean isPresent() {
        return COMPILER != null;
    }

    /** Makes later tasks cheaper to start, through javac's internals where they allow it. */
    void keepReleaseOpen() {
        release = Release.namedIn(arguments).orElse(null);
    }

    /** A task whose output, if any, is thrown away. */
    public JavacTask task(List<? extends JavaFileObject> sources, DiagnosticListener<JavaFileObject> listener) {
        return task(sources, listener, output());
    }

    JavacTask task(List<? extends JavaFileObject> sources, DiagnosticListener<JavaFileObject> listener,
            MemoryOutput output, String... more) {
        List<String> options = new ArrayList<>(release == null ? arguments : release.arguments);
        options.addAll(Arrays.asList(more));
        options.add("-implicit:none");
        return (JavacTask) COMPILER.getTask(new StringWriter(), output, listener, options, null, sources);
    }

    MemoryOutput output() {
        Map<List<List<String>>, StandardJavaFileManager> open = FILES.get();
        List<List<String>> key = Arrays.asList(arguments, classpath);
        try {
            if (!open.containsKey(key)) {
                if (open.size() == MAX_FILE_MANAGERS) {
                    open.remove(open.keySet().iterator().next()).close();
                }
                StandardJavaFileManager files =
                        COMPILER.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
                files.setLocation(StandardLocation.CLASS_PATH,
                        classpath.stream().map(File::new).collect(Collectors.toList()));
                files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
                open.put(key, files);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new MemoryOutput(release == null ? open.get(key) : release.over(open.get(key)));
    }
}
