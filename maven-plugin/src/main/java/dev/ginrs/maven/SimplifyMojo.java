// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Finds patches that make the code shorter, no harder to read, and behave the same.
 */
@Mojo(name = "simplify", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class SimplifyMojo extends JobMojo {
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
     * A CSV file of methods and their tests, from a profile of ours or of Gin's.
     */
    @Parameter(property = "gin.methodFile")
    private String methodFile;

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
     * The list of changes that the project has refused. By default `.gin/refused.txt`, if it exists.
     */
    @Parameter(property = "gin.refused")
    private String refused;

    /**
     * A shell command, such as a formatter or style check, that must succeed in a patched copy of the project.
     */
    @Parameter(property = "gin.vetCommand")
    private String vetCommand;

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
        options.put("methodFile", methodFile);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("resume", resume);
        options.put("exclude", exclude);
        options.put("refused", refused);
        options.put("vetCommand", vetCommand);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("modelUrl", modelUrl);
        options.put("model", model);
        options.put("suggestions", suggestions);
        options.put("modelRounds", modelRounds);
        options.put("modelTokens", modelTokens);
    }
}
