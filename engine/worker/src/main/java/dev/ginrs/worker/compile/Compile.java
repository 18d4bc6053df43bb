package dev.ginrs.worker.compile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** A plain compile of whole files. */
public final class Compile implements Operation {
    private static final String WERROR = "compiler.err.warnings.and.werror";

    private Javac javac;
    /** Text by path. */
    private Map<String, String> sources;

    private static final class Compiled {
        final List<Problem> problems = new ArrayList<>();
        Map<String, byte[]> classes;
        /** Equal for classes that differ only in line numbers and the names of locals. */
        byte[] digest;
    }

    @Override
    public Compiled run(Channel channel) throws NoSuchAlgorithmException {
        List<SourceText> files = new ArrayList<>();
        sources.forEach((path, text) -> files.add(new SourceText(path, text)));
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        MemoryOutput output = javac.output();
        Compiled compiled = new Compiled();
        try {
            if (javac.task(files, diagnostics, output).call()) {
                compiled.classes = output.classes;
                compiled.digest = digest(output.classes);
                return compiled;
            }
        } catch (RuntimeException | StackOverflowError refusal) {
            compiled.problems.add(new Problem("javac failed: " + refusal));
        }
        // With -Werror, javac's one error does not say what is wrong or where.
        boolean warningsFail = diagnostics.getDiagnostics().stream().anyMatch(it -> WERROR.equals(it.getCode()));
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
            boolean isWarning = diagnostic.getKind().name().endsWith("WARNING");
            boolean isError = diagnostic.getKind() == Diagnostic.Kind.ERROR && !WERROR.equals(diagnostic.getCode());
            if (isError || isWarning && warningsFail) {
                compiled.problems.add(new Problem(diagnostic));
            }
        }
        if (compiled.problems.isEmpty()) {
            compiled.problems.add(new Problem("javac failed without naming an error"));
        }
        return compiled;
    }

    private static byte[] digest(Map<String, byte[]> classes) throws NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (byte[] bytes : classes.values()) {
            ClassWriter stripped = new ClassWriter(0);
            new ClassReader(bytes).accept(stripped, ClassReader.SKIP_DEBUG);
            digest.update(stripped.toByteArray());
        }
        return digest.digest();
    }
}
