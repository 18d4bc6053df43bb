package dev.ginrs.maven;

import dev.ginrs.bridge.NestedBuild;
import dev.ginrs.bridge.Request;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** Further runs of this Maven: on another checkout, which this goal then only describes, and on a patched copy. */
final class NestedMaven {
    static final String DESCRIPTION = "ginrs.description";
    /** Set in the build of a patched copy, where a goal that is bound to a phase has nothing to do. */
    static final String IN_COPY = "ginrs.inCopy";
    /** Maven's own JVM ends before the optimising compiler has paid for itself. Forked tests do not get this. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    private final MavenSession session;
    private final MojoExecution execution;
    private final Request.Project project;

    NestedMaven(MavenSession session, MojoExecution execution, Request.Project project) {
        this.session = session;
        this.execution = execution;
        this.project = project;
    }

    /** Whether this is a nested build, whose work is now done. */
    boolean answerOuterBuild() throws MojoFailureException {
        String file = session.getUserProperties().getProperty(DESCRIPTION);
        if (file == null) {
            return false;
        }
        try {
            Files.write(Paths.get(file), project.toJson().getBytes(StandardCharsets.UTF_8));
            return true;
        } catch (IOException failure) {
            throw new MojoFailureException("cannot write " + file + ": " + failure.getMessage(), failure);
        }
    }

    /** The same Maven, JDK, settings, profiles, properties and modules, on the checkout in {@code root}. */
    NestedBuild describing(Path root, File description) {
        NestedBuild build = new NestedBuild();
        Path pom = counterpart(session.getRequest().getPom(), root);
        start(build, pom);
        build.arguments.addAll(selection(session.getProjects(), root));
        build.arguments.add("-D" + DESCRIPTION + "=" + description);
        build.arguments.add(String.join(":", execution.getGroupId(), execution.getArtifactId(),
                execution.getVersion(), execution.getGoal()));
        return build;
    }

    /** Runs the tests of the selected modules, and of all that depend on them. The phase comes last. */
    Request.Build testing() {
        Request.Build build = new Request.Build();
        start(build, counterpart(session.getRequest().getPom(), Paths.get("")));
        build.arguments.removeIf(argument -> argument.matches("(?s)-Dgin(rs)?\\..*"));
        build.environment.merge("MAVEN_OPTS", QUICK_START, (theirs, ours) -> ours + " " + theirs);
        List<MavenProject> modules = new ArrayList<>(session.getProjects());
        for (MavenProject other : session.getAllProjects()) {
            if (!modules.contains(other) && other.getDependencies().stream().anyMatch(it -> isAmong(it, modules))) {
                modules.add(other);
                build.neededBecause.add(other.getArtifactId() + " is not selected, and depends on a module that is");
            }
        }
        build.arguments.addAll(selection(modules, Paths.get(project.root)));
        build.choosing.addAll(filter(""));
        if (build.neededBecause.isEmpty()) {
            // Failsafe obeys `skipTests` too, but has a filter of its own.
            build.sparing.addAll(filter("NoSuchTest"));
        } else {
            build.arguments.add("--also-make");
        }
        build.arguments.addAll(Arrays.asList("-D" + IN_COPY, "test"));
        build.lenient.add("-Dmaven.test.failure.ignore=true");
        return build;
    }

    private static List<String> filter(String tests) {
        return Arrays.asList("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false", "-Dtest=" + tests);
    }

    private static boolean isAmong(Dependency dependency, List<MavenProject> modules) {
        return modules.stream().anyMatch(module -> module.getGroupId().equals(dependency.getGroupId())
                && module.getArtifactId().equals(dependency.getArtifactId()));
    }

    private void start(NestedBuild build, Path pom) {
        Properties system = session.getSystemProperties();
        String launcher = File.separatorChar == '\\' ? "mvn.cmd" : "mvn";
        build.program = Paths.get(system.getProperty("maven.home", ""), "bin", launcher).toString();
        system.stringPropertyNames().stream().filter(name -> name.startsWith("env."))
                .forEach(name -> build.environment.put(name.substring("env.".length()), system.getProperty(name)));
        // These would lead Maven back to the user's tree, or repeat arguments.
        build.environment.keySet().removeAll(Arrays.asList("MAVEN_BASEDIR", "MAVEN_PROJECTBASEDIR", "MAVEN_ARGS"));

        build.arguments.addAll(Arrays.asList("--batch-mode", "--quiet", "--file", pom.toString()));
        build.arguments.addAll(settings());
        session.getUserProperties().forEach((name, value) -> build.arguments.add("-D" + name + "=" + value));
    }

    private List<String> settings() {
        MavenExecutionRequest request = session.getRequest();
        List<String> flags = new ArrayList<>();
        addFile(flags, "--settings", request.getUserSettingsFile());
        addFile(flags, "--global-settings", request.getGlobalSettingsFile());
        addFile(flags, "--toolchains", request.getUserToolchainsFile());
        addFile(flags, "--global-toolchains", request.getGlobalToolchainsFile());
        flags.add("-Dmaven.repo.local=" + session.getLocalRepository().getBasedir());
        if (request.isOffline()) {
            flags.add("--offline");
        }
        // Maven 4 refuses a profile that the checkout lacks, unless it is marked as optional.
        String optional = session.getSystemProperties().getProperty("maven.version", "3").startsWith("3") ? "" : "?";
        request.getActiveProfiles().forEach(profile -> flags.add("-P" + optional + profile));
        request.getInactiveProfiles().forEach(profile -> flags.add("-P!" + optional + profile));
        return flags;
    }

    /** Modules go by their folders, less those that the checkout does not have yet. */
    private List<String> selection(List<MavenProject> modules, Path root) {
        Path top = counterpart(session.getRequest().getPom(), root).getParent();
        if (!session.getRequest().isRecursive()) {
            return Arrays.asList("--non-recursive");
        }
        if (modules.size() == session.getAllProjects().size()) {
            return new ArrayList<>();
        }
        String folders = modules.stream().map(module -> counterpart(module.getFile(), root))
                .filter(Files::exists).map(pom -> "./" + top.relativize(pom.getParent()))
                .collect(Collectors.joining(","));
        return folders.isEmpty() ? new ArrayList<>() : Arrays.asList("--projects", folders);
    }

    private Path counterpart(File file, Path root) {
        return root.resolve(Paths.get(project.root).relativize(file.toPath().toAbsolutePath().normalize()));
    }

    private static void addFile(List<String> flags, String flag, File file) {
        if (file != null && file.isFile()) {
            flags.addAll(Arrays.asList(flag, file.getAbsolutePath()));
        }
    }
}
