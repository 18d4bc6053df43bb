package dev.ginrs.maven;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.DirectoryScanner;

/** Notes the tests and the checks of a module that only the real build can run. */
final class Remainder {
    private static final List<String> AROUND_TESTS = Arrays.asList("pre-integration-test", "post-integration-test");
    private static final String[] INTEGRATION_TESTS = {"**/IT*.class", "**/*IT.class", "**/*ITCase.class"};
    private static final Pattern COVERAGE = Pattern.compile("jacoco|cobertura|clover|scoverage|kover");
    private static final Pattern FILTER = Pattern.compile("\\$\\{test}|<property>\\s*<name>!?test</name>");
    /** Each has a plugin, its goal that checks the format of sources, and its goal that mends it. */
    private static final String[][] FORMATTERS = {
        {"spotless-maven-plugin", "check", "apply"},
        {"spring-javaformat-maven-plugin", "validate", "apply"},
        {"fmt-maven-plugin", "check", "format"},
        {"formatter-maven-plugin", "validate", "format"},
    };

    private final MavenProject module;
    private final Request.Build build;

    Remainder(MavenProject module, Request.Build build) {
        this.module = module;
        this.build = build;
    }

    /** Takes the steps that may alter a class or refuse it, each as {@code plugin:goal}. */
    void addSteps(List<String> steps) {
        steps.forEach(step -> need("runs " + step, !step.matches(".*:(check|validate)")));
    }

    /** Whether a build without Surefire's tests might leave out more than those, and still succeed. */
    static boolean restsOnTests(MavenProject module) {
        boolean checksResults = module.getBuildPlugins().stream().anyMatch(plugin -> plugin.getExecutions().stream()
                .filter(step -> Goal.isBound(step) && step.getGoals().contains("check"))
                .anyMatch(step -> "test".equals(step.getPhase()) || COVERAGE.matcher(plugin.getArtifactId()).find()));
        for (MavenProject pom = module; pom != null; pom = pom.getParent()) {
            if (readsFilter(pom)) {
                return true;
            }
        }
        return checksResults;
    }

    /** Goes by the text, since a profile, a property or any plugin's configuration may name it. */
    private static boolean readsFilter(MavenProject pom) {
        StringWriter text = new StringWriter();
        try {
            new MavenXpp3Writer().write(text, pom.getOriginalModel());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return FILTER.matcher(text.toString()).find();
    }

    private void need(String what, boolean withAllTests) {
        build.neededBecause.add(module.getArtifactId() + " " + what);
        if (withAllTests) {
            build.sparing.clear();
        }
    }

    /** A build that checks the format of its sources can also give a patch that format. */
    void addFormatters() {
        for (Plugin plugin : module.getBuildPlugins()) {
            for (String[] formatter : FORMATTERS) {
                plugin.getExecutions().stream()
                        .filter(step -> plugin.getArtifactId().equals(formatter[0]))
                        .filter(step -> Goal.isBound(step) && step.getGoals().contains(formatter[1]))
                        .forEach(step -> formatWith(plugin.getId() + ":" + formatter[2] + "@" + step.getId()));
            }
        }
    }

    private void formatWith(String goal) {
        if (build.formatting.isEmpty()) {
            build.formatting.addAll(build.arguments.subList(0, build.arguments.size() - 1));
        }
        if (!build.formatting.contains(goal)) {
            build.formatting.add(goal);
        }
    }

    /** Takes an execution that gin follows. */
    void addSurefire(Goal surefire) {
        if (Surefire.skipsTests(surefire) || !hasTests("**/*.class")) {
            return;
        }
        if (new Providers(surefire, module).runsOtherTests()) {
            need("may have tests that only Surefire's provider finds", true);
        }
        if (surefire.map("properties").keySet().stream().anyMatch(name -> name.matches("(?i).*(listener|factory)"))) {
            need("gives its tests a listener or a factory", true);
        }
        File classes = new File(module.getBuild().getOutputDirectory());
        if (!surefire.file("classesDirectory").orElse(classes).equals(classes.toPath().normalize().toFile())) {
            need("tests other classes than the compiler's", true);
        }
    }

    /** Takes an execution of Surefire or Failsafe that gin does not follow. */
    void addLater(Goal tests) {
        boolean isFailsafe = tests.takes("skipITs");
        boolean isConfigured = Stream.of("includes", "includesFile", "suiteXmlFiles", "dependenciesToScan", "test")
                .anyMatch(name -> !tests.list(name).isEmpty());
        if (Surefire.skipsTests(tests) || tests.isOn("skipITs")
                || isFailsafe && !isConfigured && !hasTests(INTEGRATION_TESTS)) {
            return;
        }
        String name = (isFailsafe ? "Failsafe's" : "Surefire's") + " execution `" + tests.id() + "`";
        if (startsSomething()) {
            build.external.add(name + " in " + module.getArtifactId());
            build.externalArguments.clear();
            build.externalArguments.add("verify");
        } else {
            need("has more tests in " + name, !isFailsafe);
            build.arguments.set(build.arguments.size() - 1, "verify");
        }
    }

    private boolean startsSomething() {
        return module.getBuildPlugins().stream()
                .filter(plugin -> !plugin.getArtifactId().matches("(jacoco|build-helper)-maven-plugin"))
                .flatMap(plugin -> plugin.getExecutions().stream()).filter(Goal::isBound)
                .anyMatch(step -> AROUND_TESTS.contains(step.getPhase()) || step.getGoals().contains("start"));
    }

    private boolean hasTests(String... patterns) {
        DirectoryScanner scanner = new DirectoryScanner();
        scanner.setBasedir(module.getBuild().getTestOutputDirectory());
        scanner.setIncludes(patterns);
        if (!scanner.getBasedir().isDirectory()) {
            return false;
        }
        scanner.scan();
        return scanner.getIncludedFiles().length > 0;
    }
}
