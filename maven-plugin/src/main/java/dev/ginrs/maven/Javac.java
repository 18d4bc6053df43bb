package dev.ginrs.maven;

import java.io.File;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;

/** What the compiler plugin passes to javac. Only its testCompile goal takes the parameters that start with `test`. */
final class Javac {
    private final Goal goal;
    private final MavenProject module;
    private final Jdk jdk;
    private final Repositories repositories;

    Javac(Goal goal, MavenProject module, Jdk jdk, Repositories repositories) {
        this.goal = goal;
        this.module = module;
        this.jdk = jdk;
        this.repositories = repositories;
    }

    /** Without a setting javac reads in the platform's encoding. Under LANG=C that is ASCII, which UTF-8 includes. */
    String encoding() {
        Charset platform = Charset.defaultCharset();
        return goal.text("encoding").orElse(platform.equals(StandardCharsets.US_ASCII) ? "UTF-8" : platform.name());
    }

    List<String> arguments() {
        List<String> arguments = new ArrayList<>();
        addLanguageLevel(arguments);
        if (goal.isOn("debug")) {
            arguments.add(goal.text("debuglevel").map(level -> "-g:" + level).orElse("-g"));
        }
        addIfOn("parameters", "-parameters", arguments);
        addIfOn("enablePreview", "--enable-preview", arguments);
        addIfOn("failOnWarning", "-Werror", arguments);
        if (!goal.isOn("showWarnings")) {
            arguments.add("-nowarn");
        }
        addProcessors(arguments);
        addCustom(arguments);
        // These are for the JVM of a forked javac, and the compiler's API refuses them.
        arguments.removeIf(argument -> argument.startsWith("-J"));
        return arguments;
    }

    private void addIfOn(String parameter, String argument, List<String> arguments) {
        if (goal.isOn(parameter)) {
            arguments.add(argument);
        }
    }

    private void addLanguageLevel(List<String> arguments) {
        Optional<String> release = goal.text("testRelease", "release");
        if (!release.isPresent()) {
            goal.text("testSource", "source").ifPresent(level -> Collections.addAll(arguments, "-source", level));
            goal.text("testTarget", "target").ifPresent(level -> Collections.addAll(arguments, "-target", level));
        } else if (jdk.isJava8()) {
            Collections.addAll(arguments, "-source", release.get(), "-target", release.get());
        } else {
            Collections.addAll(arguments, "--release", release.get());
        }
    }

    private void addProcessors(List<String> arguments) {
        goal.text("proc").ifPresent(mode -> arguments.add("-proc:" + mode));
        List<String> processors = goal.list("annotationProcessors");
        if (!processors.isEmpty()) {
            Collections.addAll(arguments, "-processor", String.join(",", processors));
        }
        List<Dependency> path =
                goal.elements("annotationProcessorPaths").stream().map(this::dependency).collect(Collectors.toList());
        if (!path.isEmpty()) {
            try {
                arguments.add("-processorpath");
                arguments.add(String.join(File.pathSeparator, repositories.classpath(path)));
            } catch (RepositoryException failure) {
                throw new UnusableBuild("cannot resolve the annotation processors", failure);
            }
        }
    }

    private Dependency dependency(Xpp3Dom path) {
        String group = goal.valueOf(path.getChild("groupId"));
        String name = goal.valueOf(path.getChild("artifactId"));
        String version = goal.valueOf(path.getChild("version"));
        if (version.isEmpty() && module.getDependencyManagement() != null) {
            version = module.getDependencyManagement().getDependencies().stream()
                    .filter(managed -> managed.getGroupId().equals(group) && managed.getArtifactId().equals(name))
                    .map(managed -> managed.getVersion()).findFirst().orElse("");
        }
        List<Exclusion> exclusions = Stream.of(path.getChildren("exclusions"))
                .flatMap(list -> Stream.of(list.getChildren()))
                .map(exclusion -> new Exclusion(goal.valueOf(exclusion.getChild("groupId")),
                        goal.valueOf(exclusion.getChild("artifactId")), "*", "*"))
                .collect(Collectors.toList());
        String classifier = goal.valueOf(path.getChild("classifier"));
        DefaultArtifact jar = new DefaultArtifact(group, name, classifier, "jar", version);
        return new Dependency(jar, "runtime", false, exclusions);
    }

    private void addCustom(List<String> arguments) {
        String map = goal.elements("testCompilerArguments").isEmpty() ? "compilerArguments" : "testCompilerArguments";
        goal.map(map).forEach((key, value) -> {
            String option = key.startsWith("-") ? key : "-" + key;
            if (value.isEmpty()) {
                arguments.add(option);
            } else if (option.startsWith("-A")) {
                arguments.add(option + "=" + value);
            } else {
                Collections.addAll(arguments, option, value);
            }
        });
        goal.text("testCompilerArgument", "compilerArgument").ifPresent(arguments::add);
        arguments.addAll(goal.list("compilerArgs"));
    }
}
