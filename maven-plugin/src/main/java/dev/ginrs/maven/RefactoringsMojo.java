// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Finds where Eclipse's refactorings, OpenRewrite's recipes or another engine break code.
 */
@Mojo(name = "refactorings", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class RefactoringsMojo extends JobMojo {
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
     * How long one test may run. By default two minutes on the original, and on a variant it follows from that time.
     * A framework gets ten, and a refactoring one.
     */
    @Parameter(property = "gin.timeout")
    private String timeout;

    /**
     * The engines to test, comma-separated: `eclipse` or `openrewrite`, each with any `:version`. By default both.
     */
    @Parameter(property = "gin.engines")
    private String engines;

    /**
     * A shell command that starts another engine. Alone, it takes the place of the default engines.
     */
    @Parameter(property = "gin.engineCommand")
    private String engineCommand;

    /**
     * The refactorings to try, comma-separated, such as `extract-method,pull-up`. By default all.
     */
    @Parameter(property = "gin.refactorings")
    private String refactorings;

    /**
     * The recipes for OpenRewrite to run, comma-separated. By default those of `rewrite-static-analysis`.
     */
    @Parameter(property = "gin.recipes")
    private String recipes;

    /**
     * The jars that hold the recipes, as comma-separated `group:name:version`. The default is
     * `org.openrewrite.recipe:rewrite-static-analysis:1.21.1`.
     */
    @Parameter(property = "gin.recipeLibraries")
    private String recipeLibraries;

    /**
     * A folder of small programs to refactor and to vary, besides the project's code.
     */
    @Parameter(property = "gin.seeds")
    private String seeds;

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
     * The most tokens that a run may send to the model and get from it, together. By default there is no limit.
     */
    @Parameter(property = "gin.modelTokens")
    private String modelTokens;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("tests", tests);
        options.put("budget", budget);
        options.put("evaluations", evaluations);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("timeout", timeout);
        options.put("engines", engines);
        options.put("engineCommand", engineCommand);
        options.put("refactorings", refactorings);
        options.put("recipes", recipes);
        options.put("recipeLibraries", recipeLibraries);
        options.put("seeds", seeds);
        options.put("modelUrl", modelUrl);
        options.put("model", model);
        options.put("modelTokens", modelTokens);
    }
}
