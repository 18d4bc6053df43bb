import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.RunListener;

/**
 * Writes the methods that JaCoCo sees each JUnit 4 test cover: the test, the class, the method and its lines. The
 * arguments are that file, the main classes, the test classes and the classes to run.
 */
public final class PerTest extends RunListener {
    private final File classes;
    private final Set<String> setUp = new HashSet<>();
    private final Map<String, Set<String>> byTest = new HashMap<>();

    private PerTest(File classes) {
        this.classes = classes;
    }

    public static void main(String[] arguments) throws Exception {
        URL[] folders = {new File(arguments[2]).toURI().toURL(), new File(arguments[1]).toURI().toURL()};
        try (PrintWriter out = new PrintWriter(arguments[0], "UTF-8")) {
            for (int index = 3; index < arguments.length; index++) {
                ClassLoader loader = new URLClassLoader(folders);
                Thread.currentThread().setContextClassLoader(loader);
                PerTest listener = new PerTest(new File(arguments[1]));
                JUnitCore junit = new JUnitCore();
                junit.addListener(listener);
                junit.run(loader.loadClass(arguments[index]));
                listener.setUp.addAll(listener.take());
                listener.byTest.forEach((test, methods) -> {
                    methods.addAll(listener.setUp);
                    methods.forEach(method -> out.println(test + " " + method));
                });
            }
        }
        System.exit(0);
    }

    @Override
    public void testStarted(Description test) throws IOException {
        setUp.addAll(take());
    }

    @Override
    public void testFinished(Description test) throws IOException {
        String name = test.getClassName() + "." + test.getMethodName().split("\\[")[0];
        byTest.computeIfAbsent(name, key -> new HashSet<>()).addAll(take());
    }

    private List<String> take() throws IOException {
        ExecFileLoader counts = new ExecFileLoader();
        counts.load(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
        List<String> covered = new ArrayList<>();
        Analyzer analyzer = new Analyzer(counts.getExecutionDataStore(), type -> {
            type.getMethods().stream().filter(method -> method.getMethodCounter().getCoveredCount() > 0)
                    .forEach(method -> covered.add(describe(type, method)));
        });
        for (ExecutionData data : counts.getExecutionDataStore().getContents()) {
            File file = new File(classes, data.getName() + ".class");
            if (data.hasHits() && file.isFile()) {
                analyzer.analyzeClass(Files.readAllBytes(file.toPath()), data.getName());
            }
        }
        return covered;
    }

    private static String describe(IClassCoverage type, IMethodCoverage method) {
        StringBuilder text = new StringBuilder(type.getName().replace('/', '.') + " " + method.getName());
        for (int line = method.getFirstLine(); line <= method.getLastLine(); line++) {
            if (method.getLine(line).getInstructionCounter().getTotalCount() > 0) {
                text.append(' ').append(line);
            }
        }
        return text.toString();
    }
}
