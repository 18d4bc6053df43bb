// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.gradle;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.gradle.api.provider.Property;

/** The `gin` block. A value is text, a number, a boolean, a file, a Duration, a list of these, or a provider. */
public abstract class GinExtension extends Options {
    /**
     * The folder for results. By default `gin/&lt;job&gt;` in the build directory.
     */
    public abstract Property<Object> getOutput();

    /**
     * The methods to work on, comma-separated: `pkg.Class`, `pkg.Class.name` or `pkg.Class.name(int,String)`.
     */
    public abstract Property<Object> getMethods();

    /**
     * A CSV file of methods and their tests, from a profile of ours or of Gin's.
     */
    public abstract Property<Object> getMethodFile();

    /**
     * Which tests to run, in Surefire's `-Dtest` syntax. The build's own filter applies too.
     */
    public abstract Property<Serializable> getTests();

    /**
     * Wall time for searching and confirming, with the suite's own runs on top; for the gate, for all measuring. The
     * default is `5m`.
     */
    public abstract Property<Serializable> getBudget();

    /**
     * Stop searching after this many variants, or candidate tests.
     */
    public abstract Property<Serializable> getEvaluations();

    /**
     * Seeds every random choice. The default is `123`.
     */
    public abstract Property<Serializable> getSeed();

    /**
     * How many variants to test at once. By default, what the limits on CPU and memory allow.
     */
    public abstract Property<Serializable> getWorkers();

    /**
     * Edit families, comma-separated, such as `LINE` or `STATEMENT`. By default the job chooses.
     */
    public abstract Property<Object> getEdits();

    /**
     * How to choose patches: `local`, `gp`, `nsga2` or `random`. The default is `local`.
     */
    public abstract Property<Serializable> getSearch();

    /**
     * What to minimise, comma-separated: `time`, `allocation`, `blocks`, `size` or `tests`. The default is `time`.
     */
    public abstract Property<Serializable> getObjectives();

    /**
     * How many patches make a generation, or a round of local search. The default is `32`.
     */
    public abstract Property<Serializable> getPopulation();

    /**
     * Stop searching a method after this many generations.
     */
    public abstract Property<Serializable> getGenerations();

    /**
     * Do only one part of the work, written `I/N` with I from 1. `gin merge` joins the parts.
     */
    public abstract Property<Object> getShard();

    /**
     * Take over the finished evaluations of a killed run with the same options and sources. The default is `true`.
     */
    public abstract Property<Serializable> getResume();

    /**
     * Code never to edit, comma-separated: globs over source paths, or classes and methods as in `methods`.
     */
    public abstract Property<Object> getExclude();

    /**
     * The list of changes that the project has refused. By default `.gin/refused.txt`, if it exists.
     */
    public abstract Property<Object> getRefused();

    /**
     * A shell command, such as a formatter or style check, that must succeed in a patched copy of the project.
     */
    public abstract Property<Serializable> getVetCommand();

    /**
     * What the program is used for: tests, JMH benchmarks or a `main` class, named as in `tests`, or `none`. By
     * default it is inferred.
     */
    public abstract Property<Serializable> getWorkload();

    /**
     * A JFR file from production, which ranks the targets.
     */
    public abstract Property<Object> getRecording();

    /**
     * A regular expression that names JMH benchmarks of the project. A patch that slows one down is rejected.
     */
    public abstract Property<Serializable> getBenchmarks();

    /**
     * How long each of `benchmarks` runs in each JVM, half of it warming up. The default is `3s`.
     */
    public abstract Property<Serializable> getBenchmarkTime();

    /**
     * Which patches to test: `random` ones, all `deletions`, or the `empty` patch of each method. The default is
     * `random`.
     */
    public abstract Property<Serializable> getSampler();

    /**
     * Test the patches in this file instead: one on each line, or those of an earlier `sample.csv`.
     */
    public abstract Property<Object> getPatchFile();

    /**
     * How many random patches to draw. The default is `100`.
     */
    public abstract Property<Serializable> getPatchCount();

    /**
     * How many edits each patch has. The default is `1`.
     */
    public abstract Property<Serializable> getPatchSize();

    /**
     * Stop testing a variant at its first failing test. The default is `false`.
     */
    public abstract Property<Serializable> getFailFast();

    /**
     * Also run, on variants, the tests that fail on the original. The default is `false`.
     */
    public abstract Property<Serializable> getFailingTests();

    /**
     * How many times to run the tests on each variant. The default is `1`.
     */
    public abstract Property<Serializable> getRepetitions();

    /**
     * Start a new JVM `never`, or for each `patch`, `repetition` or `test`. The default is `never`.
     */
    public abstract Property<Serializable> getNewJvm();

    /**
     * Give each variant a plain compile and a new JVM without guards, to check the fast path against. The default is
     * `false`.
     */
    public abstract Property<Serializable> getReference();

    /**
     * Let variants with the same text or bytecode share one outcome. By default they do, unless runs are repeated.
     */
    public abstract Property<Serializable> getReuse();

    /**
     * How long one test may run. By default two minutes on the original, and on a variant it follows from that time.
     * A framework gets ten, and a refactoring one.
     */
    public abstract Property<Serializable> getTimeout();

    /**
     * Also run, on variants and in the gate, the tests that open sockets or start processes. The default is `false`.
     */
    public abstract Property<Serializable> getAllowExternal();

    /**
     * Try small typed edits at the suspicious lines, before genetic programming. The default is `true`.
     */
    public abstract Property<Serializable> getTypedEdits();

    /**
     * The tests that score a variant in genetic programming: `covering`, `impact`, `random`, `time-aware` or `full`.
     * The default is `covering`.
     */
    public abstract Property<Serializable> getTestSampling();

    /**
     * Score variants by how their branches, results and variables differ from the original's, in place of
     * `testSampling`. The default is `false`.
     */
    public abstract Property<Serializable> getPredicates();

    /**
     * A file that holds a unified diff, or Gin's patch text. With neither this nor `base`, the uncommitted changes
     * are judged.
     */
    public abstract Property<Object> getPatch();

    /**
     * A git revision, such as `origin/main`. Its merge base with HEAD is compared with the working tree.
     */
    public abstract Property<Serializable> getBase();

    /**
     * The `result.json` of an earlier profile, to compare with instead of `base`.
     */
    public abstract Property<Object> getBaseline();

    /**
     * How many more operations a method may do, such as `15%` or `1.15x`, or `off`. The default is `15%`.
     */
    public abstract Property<Object> getWorkThreshold();

    /**
     * How much more a method may allocate. The default is `20%`.
     */
    public abstract Property<Object> getAllocationThreshold();

    /**
     * How much longer a method may take. Time counts only against `base`. The default is `30%`.
     */
    public abstract Property<Object> getTimeThreshold();

    /**
     * How much more often a statement or a request may be sent in a test. At this much the gate fails. The default
     * is `2x`.
     */
    public abstract Property<Object> getQueryThreshold();

    /**
     * The list of regressions that the project has accepted. By default `.gin/accepted.txt`, if it exists.
     */
    public abstract Property<Object> getAccepted();

    /**
     * Also fail if something changed and could not be measured. The default is `false`.
     */
    public abstract Property<Serializable> getFailOnUnmeasured();

    /**
     * Write tests for the targets first, with `gin` or `evosuite`, and let them judge the patches too.
     */
    public abstract Property<Serializable> getGeneratedTests();

    /**
     * The most tests to write for a class. The default is `200`.
     */
    public abstract Property<Serializable> getTestCount();

    /**
     * The most calls in a generated test, apart from those in its last assertions. The default is `20`.
     */
    public abstract Property<Serializable> getStatements();

    /**
     * The example code to learn types and values from: `tests`, `none`, or `pkg.Class.method`. The default is
     * `tests`.
     */
    public abstract Property<Serializable> getScenario();

    /**
     * How many statements EvoSuite runs for each class, unless `budget` is given. The default is `50000`.
     */
    public abstract Property<Serializable> getStatementBudget();

    /**
     * An EvoSuite jar to use instead of release 1.0.6.
     */
    public abstract Property<Object> getEvosuiteJar();

    /**
     * The folder of the JDK that runs EvoSuite. By default an installed JDK 8.
     */
    public abstract Property<Object> getEvosuiteJdk();

    /**
     * The tool to test: `pmd`, `spotbugs` or `checkstyle`, with any `:version`; `improve`; or a SARIF command.
     */
    public abstract Property<Serializable> getAnalyzer();

    /**
     * The analyzer's rule files, comma-separated. By default those of the build, or those in the usual places.
     */
    public abstract Property<Serializable> getAnalyzerRules();

    /**
     * The transformations to apply, comma-separated, such as `loop` or `add-annotation`. By default all.
     */
    public abstract Property<Object> getTransformations();

    /**
     * How many transformations to apply in sequence. The default is `2`.
     */
    public abstract Property<Serializable> getDepth();

    /**
     * How to try fewer variants: only near `warnings`, only in a new `context`, `both`, or `off`. The default is
     * `both`.
     */
    public abstract Property<Serializable> getHeuristics();

    /**
     * Run the tests that reach each variant's change, and drop a variant that fails one. The default is `true`.
     */
    public abstract Property<Serializable> getTestVariants();

    /**
     * The frameworks to test, comma-separated: `soot`, `sootup` or `wala`, each with any `:version`. By default all.
     */
    public abstract Property<Serializable> getFrameworks();

    /**
     * A shell command that writes another framework's call graphs. Alone, it takes the place of the default
     * frameworks.
     */
    public abstract Property<Serializable> getFrameworkCommand();

    /**
     * What to analyse instead of the project: `group:name:version`, a jar or a folder of classes.
     */
    public abstract Property<Serializable> getLibrary();

    /**
     * The engines to test, comma-separated: `eclipse` or `openrewrite`, each with any `:version`. By default both.
     */
    public abstract Property<Serializable> getEngines();

    /**
     * A shell command that starts another engine. Alone, it takes the place of the default engines.
     */
    public abstract Property<Serializable> getEngineCommand();

    /**
     * The refactorings to try, comma-separated, such as `extract-method,pull-up`. By default all.
     */
    public abstract Property<Serializable> getRefactorings();

    /**
     * The recipes for OpenRewrite to run, comma-separated. By default those of `rewrite-static-analysis`.
     */
    public abstract Property<Serializable> getRecipes();

    /**
     * The jars that hold the recipes, as comma-separated `group:name:version`. The default is
     * `org.openrewrite.recipe:rewrite-static-analysis:1.21.1`.
     */
    public abstract Property<Serializable> getRecipeLibraries();

    /**
     * A folder of small programs to refactor and to vary, besides the project's code.
     */
    public abstract Property<Object> getSeeds();

    /**
     * The base of an OpenAI-compatible API, which is sent methods with their files and diagnoses, for suggestions.
     */
    public abstract Property<Serializable> getModelUrl();

    /**
     * The name of the model at `modelUrl`. Its key is read from the environment variable `GIN_MODEL_KEY`.
     */
    public abstract Property<Serializable> getModel();

    /**
     * How many versions of a method to ask the model for at once. The default is `3`.
     */
    public abstract Property<Serializable> getSuggestions();

    /**
     * The most rounds of asking about one method. Later rounds mend the versions that failed, and refine the best.
     * The default is `3`.
     */
    public abstract Property<Serializable> getModelRounds();

    /**
     * The most tokens that a run may send to the model and get from it, together. By default there is no limit.
     */
    public abstract Property<Serializable> getModelTokens();

    @Override
    Map<String, Property<?>> byName() {
        Map<String, Property<?>> options = new TreeMap<>();
        options.put("output", getOutput());
        options.put("methods", getMethods());
        options.put("methodFile", getMethodFile());
        options.put("tests", getTests());
        options.put("budget", getBudget());
        options.put("evaluations", getEvaluations());
        options.put("seed", getSeed());
        options.put("workers", getWorkers());
        options.put("edits", getEdits());
        options.put("search", getSearch());
        options.put("objectives", getObjectives());
        options.put("population", getPopulation());
        options.put("generations", getGenerations());
        options.put("shard", getShard());
        options.put("resume", getResume());
        options.put("exclude", getExclude());
        options.put("refused", getRefused());
        options.put("vetCommand", getVetCommand());
        options.put("workload", getWorkload());
        options.put("recording", getRecording());
        options.put("benchmarks", getBenchmarks());
        options.put("benchmarkTime", getBenchmarkTime());
        options.put("sampler", getSampler());
        options.put("patchFile", getPatchFile());
        options.put("patchCount", getPatchCount());
        options.put("patchSize", getPatchSize());
        options.put("failFast", getFailFast());
        options.put("failingTests", getFailingTests());
        options.put("repetitions", getRepetitions());
        options.put("newJvm", getNewJvm());
        options.put("reference", getReference());
        options.put("reuse", getReuse());
        options.put("timeout", getTimeout());
        options.put("allowExternal", getAllowExternal());
        options.put("typedEdits", getTypedEdits());
        options.put("testSampling", getTestSampling());
        options.put("predicates", getPredicates());
        options.put("patch", getPatch());
        options.put("base", getBase());
        options.put("baseline", getBaseline());
        options.put("workThreshold", getWorkThreshold());
        options.put("allocationThreshold", getAllocationThreshold());
        options.put("timeThreshold", getTimeThreshold());
        options.put("queryThreshold", getQueryThreshold());
        options.put("accepted", getAccepted());
        options.put("failOnUnmeasured", getFailOnUnmeasured());
        options.put("generatedTests", getGeneratedTests());
        options.put("testCount", getTestCount());
        options.put("statements", getStatements());
        options.put("scenario", getScenario());
        options.put("statementBudget", getStatementBudget());
        options.put("evosuiteJar", getEvosuiteJar());
        options.put("evosuiteJdk", getEvosuiteJdk());
        options.put("analyzer", getAnalyzer());
        options.put("analyzerRules", getAnalyzerRules());
        options.put("transformations", getTransformations());
        options.put("depth", getDepth());
        options.put("heuristics", getHeuristics());
        options.put("testVariants", getTestVariants());
        options.put("frameworks", getFrameworks());
        options.put("frameworkCommand", getFrameworkCommand());
        options.put("library", getLibrary());
        options.put("engines", getEngines());
        options.put("engineCommand", getEngineCommand());
        options.put("refactorings", getRefactorings());
        options.put("recipes", getRecipes());
        options.put("recipeLibraries", getRecipeLibraries());
        options.put("seeds", getSeeds());
        options.put("modelUrl", getModelUrl());
        options.put("model", getModel());
        options.put("suggestions", getSuggestions());
        options.put("modelRounds", getModelRounds());
        options.put("modelTokens", getModelTokens());
        return options;
    }
}
