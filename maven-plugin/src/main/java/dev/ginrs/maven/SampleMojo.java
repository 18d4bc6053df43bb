// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Tests random patches, and reports how many compile and pass.
 */
@Mojo(name = "sample", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class SampleMojo extends JobMojo {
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
     * Which patches to test: `random` ones, all `deletions`, or the `empty` patch of each method. The default is
     * `random`.
     */
    @Parameter(property = "gin.sampler")
    private String sampler;

    /**
     * Test the patches in this file instead: one on each line, or those of an earlier `sample.csv`.
     */
    @Parameter(property = "gin.patchFile")
    private String patchFile;

    /**
     * How many random patches to draw. The default is `100`.
     */
    @Parameter(property = "gin.patchCount")
    private String patchCount;

    /**
     * How many edits each patch has. The default is `1`.
     */
    @Parameter(property = "gin.patchSize")
    private String patchSize;

    /**
     * Stop testing a variant at its first failing test. The default is `false`.
     */
    @Parameter(property = "gin.failFast")
    private String failFast;

    /**
     * Also run, on variants, the tests that fail on the original. The default is `false`.
     */
    @Parameter(property = "gin.failingTests")
    private String failingTests;

    /**
     * How many times to run the tests on each variant. The default is `1`.
     */
    @Parameter(property = "gin.repetitions")
    private String repetitions;

    /**
     * Start a new JVM `never`, or for each `patch`, `repetition` or `test`. The default is `never`.
     */
    @Parameter(property = "gin.newJvm")
    private String newJvm;

    /**
     * Give each variant a plain compile and a new JVM without guards, to check the fast path against. The default is
     * `false`.
     */
    @Parameter(property = "gin.reference")
    private String reference;

    /**
     * Let variants with the same text or bytecode share one outcome. By default they do, unless runs are repeated.
     */
    @Parameter(property = "gin.reuse")
    private String reuse;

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
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("edits", edits);
        options.put("shard", shard);
        options.put("resume", resume);
        options.put("sampler", sampler);
        options.put("patchFile", patchFile);
        options.put("patchCount", patchCount);
        options.put("patchSize", patchSize);
        options.put("failFast", failFast);
        options.put("failingTests", failingTests);
        options.put("repetitions", repetitions);
        options.put("newJvm", newJvm);
        options.put("reference", reference);
        options.put("reuse", reuse);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
    }
}
