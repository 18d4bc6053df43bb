// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Finds small patches that are measurably faster and behave the same.
 */
@Mojo(name = "improve", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class ImproveMojo extends JobMojo {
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
     * How to choose patches: `local`, `gp`, `nsga2` or `random`. The default is `local`.
     */
    @Parameter(property = "gin.search")
    private String search;

    /**
     * How many patches make a generation, or a round of local search. The default is `32`.
     */
    @Parameter(property = "gin.population")
    private String population;

    /**
     * Do only one part of the work, written `I/N` with I from 1. `gin merge` joins the parts.
     */
    @Parameter(property = "gin.shard")
    private String shard;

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
     * What the program is used for: tests, JMH benchmarks or a `main` class, named as in `tests`, or `none`. By
     * default it is inferred.
     */
    @Parameter(property = "gin.workload")
    private String workload;

    /**
     * A JFR file from production, which ranks the targets.
     */
    @Parameter(property = "gin.recording")
    private String recording;

    /**
     * A regular expression that names JMH benchmarks of the project. A patch that slows one down is rejected.
     */
    @Parameter(property = "gin.benchmarks")
    private String benchmarks;

    /**
     * How long each of `benchmarks` runs in each JVM, half of it warming up. The default is `3s`.
     */
    @Parameter(property = "gin.benchmarkTime")
    private String benchmarkTime;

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
     * Write tests for the targets first, with `gin` or `evosuite`, and let them judge the patches too.
     */
    @Parameter(property = "gin.generatedTests")
    private String generatedTests;

    /**
     * The example code to learn types and values from: `tests`, `none`, or `pkg.Class.method`. The default is
     * `tests`.
     */
    @Parameter(property = "gin.scenario")
    private String scenario;

    /**
     * An EvoSuite jar to use instead of release 1.0.6.
     */
    @Parameter(property = "gin.evosuiteJar")
    private String evosuiteJar;

    /**
     * The folder of the JDK that runs EvoSuite. By default an installed JDK 8.
     */
    @Parameter(property = "gin.evosuiteJdk")
    private String evosuiteJdk;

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
        options.put("evaluations", evaluations);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("edits", edits);
        options.put("search", search);
        options.put("population", population);
        options.put("shard", shard);
        options.put("resume", resume);
        options.put("exclude", exclude);
        options.put("refused", refused);
        options.put("vetCommand", vetCommand);
        options.put("workload", workload);
        options.put("recording", recording);
        options.put("benchmarks", benchmarks);
        options.put("benchmarkTime", benchmarkTime);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("generatedTests", generatedTests);
        options.put("scenario", scenario);
        options.put("evosuiteJar", evosuiteJar);
        options.put("evosuiteJdk", evosuiteJdk);
        options.put("modelUrl", modelUrl);
        options.put("model", model);
        options.put("suggestions", suggestions);
        options.put("modelRounds", modelRounds);
        options.put("modelTokens", modelTokens);
    }
}
