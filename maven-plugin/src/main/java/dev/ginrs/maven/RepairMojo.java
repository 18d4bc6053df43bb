// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Proposes small, plausible fixes for failing tests.
 */
@Mojo(name = "repair", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class RepairMojo extends JobMojo {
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
     * Edit families, comma-separated, such as `LINE` or `STATEMENT`. By default the job chooses.
     */
    @Parameter(property = "gin.edits")
    private String edits;

    /**
     * How many patches make a generation, or a round of local search. The default is `32`.
     */
    @Parameter(property = "gin.population")
    private String population;

    /**
     * Take over the finished evaluations of a killed run with the same options and sources. The default is `true`.
     */
    @Parameter(property = "gin.resume")
    private String resume;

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
     * Try small typed edits at the suspicious lines, before genetic programming. The default is `true`.
     */
    @Parameter(property = "gin.typedEdits")
    private String typedEdits;

    /**
     * The tests that score a variant in genetic programming: `covering`, `impact`, `random`, `time-aware` or `full`.
     * The default is `covering`.
     */
    @Parameter(property = "gin.testSampling")
    private String testSampling;

    /**
     * Score variants by how their branches, results and variables differ from the original's, in place of
     * `testSampling`. The default is `false`.
     */
    @Parameter(property = "gin.predicates")
    private String predicates;

    /**
     * The base of an OpenAI-compatible API, which is sent methods with their files and diagnoses, for suggestions.
     */
    @Parameter(property = "gin.modelUrl")
    private String modelUrl;

    /**
     * The name of the model at `modelUrl`. Its key is read from the environment variable `GIN_MODEL_KEY`.
     */
    @Parameter(property = "gin.model")
    private String model;

    /**
     * How many versions of a method to ask the model for at once. The default is `3`.
     */
    @Parameter(property = "gin.suggestions")
    private String suggestions;

    /**
     * The most rounds of asking about one method. Later rounds mend the versions that failed, and refine the best.
     * The default is `3`.
     */
    @Parameter(property = "gin.modelRounds")
    private String modelRounds;

    /**
     * The most tokens that a run may send to the model and get from it, together. By default there is no limit.
     */
    @Parameter(property = "gin.modelTokens")
    private String modelTokens;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("methods", methods);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("evaluations", evaluations);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("edits", edits);
        options.put("population", population);
        options.put("resume", resume);
        options.put("exclude", exclude);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("typedEdits", typedEdits);
        options.put("testSampling", testSampling);
        options.put("predicates", predicates);
        options.put("modelUrl", modelUrl);
        options.put("model", model);
        options.put("suggestions", suggestions);
        options.put("modelRounds", modelRounds);
        options.put("modelTokens", modelTokens);
    }
}
