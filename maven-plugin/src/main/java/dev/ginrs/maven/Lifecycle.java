package dev.ginrs.maven;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;

/** What {@code mvn test} does in a module besides compiling and testing, and what a goal leaves undone of that. */
final class Lifecycle {
    private static final Pattern FROM_JAVAC_ON = Pattern.compile("(test-)?compile|process-(test-)?classes|test");
    /** These neither alter the classes of Java sources nor judge them. */
    private static final Pattern NEUTRAL = Pattern.compile(
            "maven-(compiler|surefire|resources|dependency|jar|source|enforcer|bundle|plugin|toolchains)-plugin"
            + "|(gin|jacoco|bnd|build-helper|buildnumber|kotlin|scala|moditect|jandex|sisu|license)-maven-plugin"
            + "|gmavenplus-plugin|apache-rat-plugin");
    /** Checks of style, which fail the build in whatever phase they run. */
    private static final Pattern CHECKS = Pattern.compile("check|validate");
    /** In the phase of the tests, these run tests or read their results. */
    private static final Pattern NEEDS_TESTS = Pattern.compile("(?i).*(test|check|report|verify|aggregate).*");

    private final MavenSession view;
    private final MavenProject module;
    private final List<MojoExecution> steps;

    Lifecycle(MavenSession session, MavenProject module, LifecycleExecutor executor) {
        this.view = session.clone();
        this.module = module;
        view.setCurrentProject(module);
        try {
            steps = executor.calculateExecutionPlan(view, "test").getMojoExecutions();
        } catch (Exception failure) {
            throw new UnusableBuild("cannot tell what `mvn test` would run", failure);
        }
    }

    /** The steps that may alter a patched class, or refuse it. */
    List<String> unknownSteps(boolean hasRelease) {
        return steps.stream().filter(step -> !NEUTRAL.matcher(step.getArtifactId()).matches())
                .filter(step -> !hasRelease || !step.getArtifactId().startsWith("animal-sniffer"))
                .filter(step -> FROM_JAVAC_ON.matcher(String.valueOf(step.getLifecyclePhase())).matches()
                        || CHECKS.matcher(step.getGoal()).matches())
                .map(step -> step.getArtifactId() + ":" + step.getGoal()).distinct().collect(Collectors.toList());
    }

    /** A goal stops before the tests, where a build may undo what it set up for them. So those steps run too. */
    void finish(BuildPluginManager plugins, Log log) {
        Properties properties = view.getUserProperties();
        boolean isOurs = properties.putIfAbsent("skipTests", "true") == null;
        for (MojoExecution step : steps) {
            if ("test".equals(step.getLifecyclePhase()) && !NEEDS_TESTS.matcher(step.getGoal()).matches()
                    && !step.getArtifactId().matches("(gin|jacoco)-maven-plugin")) {
                try {
                    plugins.executeMojo(view, step);
                } catch (Exception failure) {
                    log.warn(module.getArtifactId() + ": " + step + " fails without tests: " + failure.getMessage());
                }
            }
        }
        if (isOurs) {
            properties.remove("skipTests");
        }
    }

    /** JaCoCo refuses to instrument a class twice, and its counters would be timed. It keeps the originals aside. */
    static void undoOfflineCoverage(MavenProject module) {
        Path originals = Paths.get(module.getBuild().getDirectory(), "generated-classes", "jacoco");
        if (!Files.isDirectory(originals)) {
            return;
        }
        try (Stream<Path> files = Files.walk(originals)) {
            for (Path original : files.filter(Files::isRegularFile).collect(Collectors.toList())) {
                Path used = Paths.get(module.getBuild().getOutputDirectory()).resolve(originals.relativize(original));
                if (Files.exists(used)
                        && new String(Files.readAllBytes(used), StandardCharsets.ISO_8859_1).contains("$jacoco")) {
                    Files.copy(original, used, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } catch (IOException | UncheckedIOException failure) {
            throw new UnusableBuild("cannot restore the classes that JaCoCo instrumented. Run `mvn clean`", failure);
        }
    }
}
