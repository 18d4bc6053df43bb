// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Finds the calls that Soot, SootUp, WALA or another framework misses in the code.
 */
@Mojo(name = "call-graphs", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class CallGraphsMojo extends JobMojo {
    /**
     * The folder for results. By default `gin/&lt;job&gt;` in the build directory.
     */
    @Parameter(property = "gin.output")
    private String output;

    /**
     * Which tests to run, in Surefire's `-Dtest` syntax. The build's own filter applies too.
     */
    @Parameter(property = "gin.tests")
    private String tests;

    /**
     * Wall time for searching and confirming, with the suite's own runs on top; for the gate, for all measuring. The
     * default is `5m`.
     */
    @Parameter(property = "gin.budget")
    private String budget;

    /**
     * Seeds every random choice. The default is `123`.
     */
    @Parameter(property = "gin.seed")
    private String seed;

    /**
     * How many variants to test at once. By default, what the limits on CPU and memory allow.
     */
    @Parameter(property = "gin.workers")
    private String workers;

    /**
     * How long one test may run. By default two minutes on the original, and on a variant it follows from that time.
     * A framework gets ten, and a refactoring one.
     */
    @Parameter(property = "gin.timeout")
    private String timeout;

    /**
     * The frameworks to test, comma-separated: `soot`, `sootup` or `wala`, each with any `:version`. By default all.
     */
    @Parameter(property = "gin.frameworks")
    private String frameworks;

    /**
     * A shell command that writes another framework's call graphs. Alone, it takes the place of the default
     * frameworks.
     */
    @Parameter(property = "gin.frameworkCommand")
    private String frameworkCommand;

    /**
     * What to analyse instead of the project: `group:name:version`, a jar or a folder of classes.
     */
    @Parameter(property = "gin.library")
    private String library;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("timeout", timeout);
        options.put("frameworks", frameworks);
        options.put("frameworkCommand", frameworkCommand);
        options.put("library", library);
    }
}
