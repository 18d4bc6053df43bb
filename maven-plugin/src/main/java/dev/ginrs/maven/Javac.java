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
import org.codehaus.plexus.util.DirectoryScanner;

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

    /**
     * The execution that has the last word on ordinary classes. Others compile only module-info.java, the classes for
     * later releases, or what processors generate.
     */
    static Goal decisive(List<Goal> executions) {
        return executions.stream()
                .filter(each -> each.isReachedByTest() && !each.isOn("skipMain") && !each.isOn("multiReleaseOutput"))
                .filter(each -> !each.text("proc").equals(Optional.of("only")))
                .filter(each -> each.elements("includes").isEmpty() && each.elements("testIncludes").isEmpty())
                .filter(each -> each.elements("compileSourceRoots").isEmpty())
                .filter(each -> each.file("outputDirectory").equals(executions.get(0).file("outputDirectory")))
                .reduce((earlier, later) -> later).orElse(executions.get(0));
    }

    List<String> roots(List<String> ofModule) {
        return goal.elements("compileSourceRoots").isEmpty() ? ofModule : goal.paths("compileSourceRoots");
    }

    /** The sources below a root that the execution's filters leave out. */
    List<String> excluded(String root) {
        List<String> includes = goal.list(goal.takes("testIncludes") ? "testIncludes" : "includes");
        List<String> excludes = goal.list(goal.takes("testExcludes") ? "testExcludes" : "excludes");
        if (includes.isEmpty() && excludes.isEmpty()) {
            return Collections.emptyList();
        }
        DirectoryScanner scanner = new DirectoryScanner();
        scanner.setBasedir(root);
        scanner.setIncludes(includes.isEmpty() ? null : includes.toArray(new String[0]));
        scanner.setExcludes(excludes.toArray(new String[0]));
        scanner.scan();
        return Stream.of(scanner.getExcludedFiles(), scanner.getNotIncludedFiles()).flatMap(Stream::of)
                .filter(file -> file.endsWith(".java")).map(file -> new File(root, file).getPath())
                .collect(Collectors.toList());
    }

    /** Another compiler, such as Eclipse's, has arguments that javac would refuse. */
    Optional<String> otherCompiler() {
        return goal.text("compilerId").filter(id -> !id.startsWith("javac"));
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
        if (!otherCompiler().isPresent()) {
            addCustom(arguments);
        }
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
        List<String> path = new ArrayList<>(repositories.classpath(goal, "annotationProcessorPaths", module));
        path.addAll(repositories.processors(module));
        if (!path.isEmpty()) {
            Collections.addAll(arguments, "-processorpath", String.join(File.pathSeparator, path));
        }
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
        arguments.addAll(goal.list(goal.list("testCompilerArgs").isEmpty() ? "compilerArgs" : "testCompilerArgs"));
    }
}
