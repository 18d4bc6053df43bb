package dev.ginrs.worker.facts;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.ProjectSummary;
import dev.ginrs.worker.compile.Javac;
import dev.ginrs.worker.compile.SourceText;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;

/** Asks javac what the names and expressions of one file mean. */
public final class Describe implements Operation {
    private Javac javac;
    private String path;
    private String text;
    /** The folders that hold the main classes of all modules. */
    private List<String> outputs;

    @Override
    public Facts run(Channel channel) throws IOException {
        JavaFileObject file = new SourceText(path, text);
        JavacTask task = javac.task(Collections.singletonList(file), new DiagnosticCollector<>());
        CompilationUnitTree unit = task.parse().iterator().next();
        task.analyze();
        return new FactScanner(task, unit, text, ProjectSummary.of(outputs)).describe();
    }
}
