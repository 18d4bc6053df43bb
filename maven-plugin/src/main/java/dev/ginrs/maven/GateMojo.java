// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Fails if a change makes a method slower or allocate more, under the project's own tests.
 */
@Mojo(name = "gate", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class GateMojo extends JobMojo {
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
     * Also run, on variants and in the gate, the tests that open sockets or start processes. The default is `false`.
     */
    @Parameter(property = "gin.allowExternal")
    private String allowExternal;

    /**
     * A git revision, such as `origin/main`. Its merge base with HEAD is compared with the working tree.
     */
    @Parameter(property = "gin.base")
    private String base;

    /**
     * The `result.json` of an earlier profile, to compare with instead of `base`.
     */
    @Parameter(property = "gin.baseline")
    private String baseline;

    /**
     * How many more operations a method may do, such as `15%` or `1.15x`, or `off`. The default is `15%`.
     */
    @Parameter(property = "gin.workThreshold")
    private String workThreshold;

    /**
     * How much more a method may allocate. The default is `20%`.
     */
    @Parameter(property = "gin.allocationThreshold")
    private String allocationThreshold;

    /**
     * How much longer a method may take. Time counts only against `base`. The default is `30%`.
     */
    @Parameter(property = "gin.timeThreshold")
    private String timeThreshold;

    /**
     * How much more often a statement or a request may be sent in a test. At this much the gate fails. The default
     * is `2x`.
     */
    @Parameter(property = "gin.queryThreshold")
    private String queryThreshold;

    /**
     * The list of regressions that the project has accepted. By default `.gin/accepted.txt`, if it exists.
     */
    @Parameter(property = "gin.accepted")
    private String accepted;

    /**
     * Also fail if something changed and could not be measured. The default is `false`.
     */
    @Parameter(property = "gin.failOnUnmeasured")
    private String failOnUnmeasured;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("base", base);
        options.put("baseline", baseline);
        options.put("workThreshold", workThreshold);
        options.put("allocationThreshold", allocationThreshold);
        options.put("timeThreshold", timeThreshold);
        options.put("queryThreshold", queryThreshold);
        options.put("accepted", accepted);
        options.put("failOnUnmeasured", failOnUnmeasured);
    }
}
