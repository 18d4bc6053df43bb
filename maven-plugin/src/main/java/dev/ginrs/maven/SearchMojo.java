// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Runs a chosen search on chosen objectives, and logs every step.
 */
@Mojo(name = "search", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class SearchMojo extends JobMojo {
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
     * What to minimise, comma-separated: `time`, `allocation`, `blocks`, `size` or `tests`. The default is `time`.
     */
    @Parameter(property = "gin.objectives")
    private String objectives;

    /**
     * How many patches make a generation, or a round of local search. The default is `32`.
     */
    @Parameter(property = "gin.population")
    private String population;

    /**
     * Stop searching a method after this many generations.
     */
    @Parameter(property = "gin.generations")
    private String generations;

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
        options.put("objectives", objectives);
        options.put("population", population);
        options.put("generations", generations);
        options.put("shard", shard);
        options.put("resume", resume);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
    }
}
