// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Writes programs that mean the same, and reports where an analyzer treats them differently.
 */
@Mojo(name = "equivalents", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class EquivalentsMojo extends JobMojo {
    /**
     * The folder for results. By default `gin/&lt;job&gt;` in the build directory.
     */
    @Parameter(property = "gin.output")
    private String output;

    /**
     * The methods to work on, comma-separated: `pkg.Class`, `pkg.Class.name` or `pkg.Class.name(int,String)`.
     */
    @Parameter(property = "gin.methods")
    private String methods;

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
     * Stop searching after this many variants, or candidate tests.
     */
    @Parameter(property = "gin.evaluations")
    private String evaluations;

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
     * Code never to edit, comma-separated: globs over source paths, or classes and methods as in `methods`.
     */
    @Parameter(property = "gin.exclude")
    private String exclude;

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
     * The tool to test: `pmd`, `spotbugs` or `checkstyle`, with any `:version`; `improve`; or a SARIF command.
     */
    @Parameter(property = "gin.analyzer")
    private String analyzer;

    /**
     * The analyzer's rule files, comma-separated. By default those of the build, or those in the usual places.
     */
    @Parameter(property = "gin.analyzerRules")
    private String analyzerRules;

    /**
     * The transformations to apply, comma-separated, such as `loop` or `add-annotation`. By default all.
     */
    @Parameter(property = "gin.transformations")
    private String transformations;

    /**
     * How many transformations to apply in sequence. The default is `2`.
     */
    @Parameter(property = "gin.depth")
    private String depth;

    /**
     * How to try fewer variants: only near `warnings`, only in a new `context`, `both`, or `off`. The default is
     * `both`.
     */
    @Parameter(property = "gin.heuristics")
    private String heuristics;

    /**
     * Run the tests that reach each variant's change, and drop a variant that fails one. The default is `true`.
     */
    @Parameter(property = "gin.testVariants")
    private String testVariants;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("methods", methods);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("evaluations", evaluations);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("exclude", exclude);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("analyzer", analyzer);
        options.put("analyzerRules", analyzerRules);
        options.put("transformations", transformations);
        options.put("depth", depth);
        options.put("heuristics", heuristics);
        options.put("testVariants", testVariants);
    }
}
