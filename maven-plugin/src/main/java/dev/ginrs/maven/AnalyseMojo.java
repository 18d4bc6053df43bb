// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.maven;

import java.util.Map;
import org.apache.maven.plugins.annotations.Execute;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/**
 * Tells whether a change compiles, passes the tests, behaves the same and is faster.
 */
@Mojo(name = "analyse", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@Execute(phase = LifecyclePhase.PROCESS_TEST_CLASSES)
public final class AnalyseMojo extends JobMojo {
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
     * A file that holds a unified diff, or Gin's patch text. With neither this nor `base`, the uncommitted changes
     * are judged.
     */
    @Parameter(property = "gin.patch")
    private String patch;

    /**
     * A git revision, such as `origin/main`. Its merge base with HEAD is compared with the working tree.
     */
    @Parameter(property = "gin.base")
    private String base;

    @Override
    protected void addParameters(Map<String, String> options) {
        options.put("output", output);
        options.put("tests", tests);
        options.put("seed", seed);
        options.put("workers", workers);
        options.put("timeout", timeout);
        options.put("allowExternal", allowExternal);
        options.put("patch", patch);
        options.put("base", base);
    }
}
