// Generated from the engine's jobs and options by `cargo xtask generate`.
package dev.ginrs.gradle;

import java.util.Arrays;
import java.util.List;

/** The engine's jobs. Public only so that Gradle can construct their tasks. */
public enum Job {
    IMPROVE("improve", "ginImprove",
            "Finds small patches that are measurably faster and behave the same.",
            "output", "methods", "methodFile", "tests", "budget", "evaluations", "seed", "workers", "edits",
            "search", "population", "shard", "resume", "exclude", "refused", "vetCommand", "workload",
            "recording", "benchmarks", "benchmarkTime", "timeout", "allowExternal", "generatedTests",
            "scenario", "evosuiteJar", "evosuiteJdk", "modelUrl", "model", "suggestions", "modelRounds",
            "modelTokens"),
    PROFILE("profile", "ginProfile",
            "Shows where the tests spend time and memory, and which tests reach each method.",
            "output", "tests", "seed", "workers", "workload", "timeout"),
    SAMPLE("sample", "ginSample",
            "Tests random patches, and reports how many compile and pass.",
            "output", "methods", "methodFile", "tests", "seed", "workers", "edits", "shard", "resume",
            "sampler", "patchFile", "patchCount", "patchSize", "failFast", "failingTests", "repetitions",
            "newJvm", "reference", "reuse", "timeout", "allowExternal"),
    ANALYSE("analyse", "ginAnalyse",
            "Tells whether a change compiles, passes the tests, behaves the same and is faster.",
            "output", "tests", "seed", "workers", "timeout", "allowExternal", "patch", "base"),
    GATE("gate", "ginGate",
            "Fails if a change makes a method slower or allocate more, under the project's own tests.",
            "output", "tests", "budget", "seed", "workers", "timeout", "allowExternal", "base", "baseline",
            "workThreshold", "allocationThreshold", "timeThreshold", "queryThreshold", "accepted",
            "failOnUnmeasured"),
    SEARCH("search", "ginSearch",
            "Runs a chosen search on chosen objectives, and logs every step.",
            "output", "methods", "methodFile", "tests", "budget", "evaluations", "seed", "workers", "edits",
            "search", "objectives", "population", "generations", "shard", "resume", "timeout", "allowExternal"),
    GENERATE_TESTS("generate-tests", "ginGenerateTests",
            "Evolves unit tests that cover a class's branches and record what it does.",
            "output", "methods", "tests", "budget", "evaluations", "seed", "workers", "testCount", "statements",
            "scenario"),
    EVOSUITE("evosuite", "ginEvoSuite",
            "Writes unit tests with EvoSuite, for classes of Java 8 or older.",
            "output", "methods", "tests", "budget", "seed", "workers", "statementBudget", "evosuiteJar",
            "evosuiteJdk"),
    REPAIR("repair", "ginRepair",
            "Proposes small, plausible fixes for failing tests.",
            "output", "methods", "tests", "budget", "evaluations", "seed", "workers", "edits", "population",
            "resume", "exclude", "timeout", "allowExternal", "typedEdits", "testSampling", "predicates",
            "modelUrl", "model", "suggestions", "modelRounds", "modelTokens"),
    SIMPLIFY("simplify", "ginSimplify",
            "Finds patches that make the code shorter, no harder to read, and behave the same.",
            "output", "methods", "methodFile", "tests", "budget", "seed", "workers", "resume", "exclude",
            "refused", "vetCommand", "timeout", "allowExternal", "modelUrl", "model", "suggestions",
            "modelRounds", "modelTokens"),
    EQUIVALENTS("equivalents", "ginEquivalents",
            "Writes programs that mean the same, and reports where an analyzer treats them differently.",
            "output", "methods", "tests", "budget", "evaluations", "seed", "workers", "exclude", "timeout",
            "allowExternal", "analyzer", "analyzerRules", "transformations", "depth", "heuristics",
            "testVariants"),
    CALL_GRAPHS("call-graphs", "ginCallGraphs",
            "Finds the calls that Soot, SootUp, WALA or another framework misses in the code.",
            "output", "tests", "budget", "seed", "workers", "timeout", "frameworks", "frameworkCommand",
            "library"),
    REFACTORINGS("refactorings", "ginRefactorings",
            "Finds where Eclipse's refactorings, OpenRewrite's recipes or another engine break code.",
            "output", "tests", "budget", "evaluations", "seed", "workers", "timeout", "engines",
            "engineCommand", "refactorings", "recipes", "recipeLibraries", "seeds", "modelUrl", "model",
            "modelTokens");

    final String id;
    final String task;
    final String summary;
    final List<String> options;

    Job(String id, String task, String summary, String... options) {
        this.id = id;
        this.task = task;
        this.summary = summary;
        this.options = Arrays.asList(options);
    }
}
