package dev.ginrs.worker.compile;

import com.sun.source.util.JavacTask;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;

/** One run of javac, with what it reports and what it writes. */
final class Compilation {
    final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    final JavacTask task;
    /** By binary name. It fills as the task runs. */
    final Map<String, byte[]> classes;

    Compilation(Javac javac, List<SourceText> sources, String... options) {
        MemoryOutput output = javac.output();
        task = javac.task(sources, diagnostics, output, options);
        classes = output.classes;
    }

    List<Diagnostic<? extends JavaFileObject>> errors() {
        return diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .collect(Collectors.toList());
    }
}
