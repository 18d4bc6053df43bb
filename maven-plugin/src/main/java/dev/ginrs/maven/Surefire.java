package dev.ginrs.maven;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;

/** How one execution of Surefire runs a module's tests. */
final class Surefire {
    static final String EVERY_CLASS = "**/*";

    private static final List<String> DEFAULT_INCLUDES =
            Arrays.asList("**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java");
    private static final List<String> OLD_DEFAULT_INCLUDES =
            Arrays.asList("**/Test*.java", "**/*Test.java", "**/*TestCase.java");
    private static final List<String> DEFAULT_EXCLUDES = Collections.singletonList("**/*$*");

    private final Goal goal;
    private final MavenSession session;
    private final MavenProject module;
    private final Log log;

    Surefire(Goal goal, MavenSession session, Log log) {
        this.goal = goal;
        this.session = session;
        this.module = session.getCurrentProject();
        this.log = log;
    }

    /** Those that {@code mvn test} runs; failing that, the first that a later phase runs, or else a skipped one. */
    static List<Goal> running(List<Goal> executions) {
        List<Goal> running = executions.stream().filter(each -> !skipsTests(each)).collect(Collectors.toList());
        if (running.stream().noneMatch(Goal::isReachedByTest)) {
            return (running.isEmpty() ? executions : running).subList(0, 1);
        }
        return running.stream().filter(Goal::isReachedByTest).collect(Collectors.toList());
    }

    static boolean skipsTests(Goal goal) {
        return goal.isOn("skip") || goal.isOn("skipTests") || goal.isOn("skipExec");
    }

    Request.TestRun describe(Jdk jdk) {
        Request.TestRun run = new Request.TestRun();
        if (goal.isOn("enableAssertions")) {
            run.jvmArguments.add("-ea");
        }
        run.environment.putAll(System.getenv());
        String forkMode = goal.text("forkMode").orElse("once").toLowerCase(Locale.ROOT);
        if (goal.text("forkCount").orElse("1").equals("0") || forkMode.matches("never|none")) {
            // The tests run in Maven's own JVM.
            run.jvmArguments.addAll(ArgLine.wanted(ManagementFactory.getRuntimeMXBean().getInputArguments()));
        } else {
            run.jvmArguments.addAll(ArgLine.parse(goal.text("argLine").orElse(""), module.getProperties(),
                    unset -> log.info("Nothing sets " + unset + " in Surefire's argLine; leaving it out.")));
            run.environment.keySet().removeAll(goal.list("excludedEnvironmentVariables"));
            goal.map("environmentVariables").forEach((name, value) ->
                    run.environment.put(name, goal.isOlderThan("3.2") ? value : ArgLine.inFirstFork(value)));
            run.jvmPerClass =
                    forkMode.matches("always|pertest") || goal.takes("reuseForks") && !goal.isOn("reuseForks");
            run.modulePath = !jdk.isJava8() && usesModulePath();
        }

        File configured = goal.file("workingDirectory").orElse(module.getBasedir());
        File directory = new File(ArgLine.inFirstFork(configured.getPath()));
        if (!directory.isDirectory() && !directory.mkdirs()) {
            throw new UnusableBuild("cannot create " + directory + ". Check Surefire's workingDirectory.");
        }
        run.workingDirectory = directory.getAbsolutePath();

        try {
            addProperties(run.properties);
            addSelection(run);
        } catch (IOException failure) {
            throw new UnusableBuild("cannot read a file that Surefire's settings name", failure);
        }
        run.groups.addAll(goal.list("groups"));
        run.excludedGroups.addAll(goal.list("excludedGroups"));
        run.engines.addAll(goal.list("includeJUnit5Engines"));
        run.excludedEngines.addAll(goal.list("excludeJUnit5Engines"));
        run.framework = new Providers(goal, module).framework();
        run.reports = goal.file("reportsDirectory").map(File::getPath).orElse(null);
        return run;
    }

    String testClasses() {
        return goal.file("testClassesDirectory").map(File::getPath).orElse(module.getBuild().getTestOutputDirectory());
    }

    private boolean usesModulePath() {
        return (goal.takes("useModulePath") ? goal.isOn("useModulePath") : !goal.isOlderThan("2.21"))
                && Stream.of(testClasses(), module.getBuild().getOutputDirectory())
                        .anyMatch(classes -> new File(classes, "module-info.class").isFile());
    }

    /** Later sources win, in Surefire's order. */
    private void addProperties(Map<String, String> properties) throws IOException {
        // The JUnit Platform also reads its configuration parameters from system properties.
        Properties platform = new Properties();
        platform.load(new StringReader(goal.map("properties").getOrDefault("configurationParameters", "")));
        copy(platform, properties);

        properties.putAll(goal.map("systemProperties"));
        File file = goal.file("systemPropertiesFile").filter(File::isFile).orElse(null);
        if (file != null) {
            Properties fromFile = new Properties();
            try (InputStream bytes = Files.newInputStream(file.toPath())) {
                fromFile.load(bytes);
            }
            copy(fromFile, properties);
        }
        properties.putAll(goal.map("systemPropertyVariables"));
        if (goal.text("promoteUserPropertiesToSystemProperties").map(Boolean::parseBoolean).orElse(true)) {
            copy(session.getUserProperties(), properties);
            properties.keySet().removeIf(name -> name.startsWith(JobMojo.PREFIX));
        }
        properties.put("basedir", module.getBasedir().getAbsolutePath());
        properties.put("localRepository", session.getRepositorySession().getLocalRepository().getBasedir().getPath());
        properties.replaceAll((name, value) -> ArgLine.inFirstFork(value));
    }

    private static void copy(Properties from, Map<String, String> to) {
        from.stringPropertyNames().forEach(name -> to.put(name, from.getProperty(name)));
    }

    private void addSelection(Request.TestRun run) throws IOException {
        // -Dtest replaces the POM's suites, and either replaces its includes and excludes.
        List<String> included = goal.list("test");
        if (included.isEmpty() && !skipsTests(goal)) {
            run.suites.addAll(goal.paths("suiteXmlFiles"));
        }
        if (included.isEmpty() && run.suites.isEmpty()) {
            included = patterns("includes", goal.isOlderThan("2.20") ? OLD_DEFAULT_INCLUDES : DEFAULT_INCLUDES);
            run.excludes.addAll(patterns("excludes", DEFAULT_EXCLUDES));
        }
        for (String pattern : included) {
            if (pattern.startsWith("!")) {
                run.excludes.add(pattern.substring(1).trim());
            } else {
                run.includes.add(pattern);
            }
        }
        if (skipsTests(goal)) {
            run.excludes.add(EVERY_CLASS);
        }
    }

    private List<String> patterns(String parameter, List<String> defaults) throws IOException {
        List<String> lines = new ArrayList<>(goal.list(parameter));
        File file = goal.file(parameter + "File").orElse(null);
        if (file != null) {
            Files.readAllLines(file.toPath()).stream().filter(line -> !line.trim().startsWith("#")).forEach(lines::add);
        }
        List<String> patterns = Goal.splitAtCommas(String.join(",", lines));
        return patterns.isEmpty() ? defaults : patterns;
    }
}
