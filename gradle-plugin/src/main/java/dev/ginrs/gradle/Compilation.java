package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.compile.CompileOptions;
import org.gradle.api.tasks.compile.JavaCompile;

/** A source set, and what its JavaCompile task passes to javac. */
final class Compilation {
    private final FileCollection roots;
    private final FileCollection present;
    private final FileCollection compiled;
    private final FileCollection outputs;
    private final FileCollection classpath;
    private final FileCollection processors;
    private final File classes;
    private final File javac;
    private final String encoding;
    private final String sourceLevel;
    private final String targetLevel;
    private final Arguments arguments = new Arguments();

    Compilation(Project project, SourceSet set) {
        JavaCompile task = project.getTasks().named(set.getCompileJavaTaskName(), JavaCompile.class).get();
        CompileOptions options = task.getOptions();
        roots = set.getJava().getSourceDirectories();
        present = roots.getAsFileTree().matching(files -> files.include("**/*.java"));
        compiled = task.getSource();
        outputs = project.files(set.getOutput());
        classpath = task.getClasspath();
        processors = Optional.ofNullable(options.getAnnotationProcessorPath()).orElseGet(project::files);
        classes = task.getDestinationDirectory().get().getAsFile();
        javac = task.getJavaCompiler().get().getExecutablePath().getAsFile();
        encoding = options.getEncoding();
        sourceLevel = task.getSourceCompatibility();
        targetLevel = task.getTargetCompatibility();
        addOptions(options);
    }

    /** The {@code java} beside the compiler. */
    String java() {
        return new File(javac.getParentFile(), javac.getName().replace("javac", "java")).getPath();
    }

    Request.SourceSet describe(File buildDirectory) {
        Request.SourceSet set = new Request.SourceSet();
        // Where the build made no classes there is nothing to work on, and the engine must not compile in its place.
        if (classes.isDirectory()) {
            set.classes = classes.getPath();
            set.roots.addAll(JavaProject.existing(roots));
            set.roots.removeIf(root -> new File(root).toPath().startsWith(buildDirectory.toPath()));
            Set<File> sources = compiled.getFiles();
            present.getFiles().stream().filter(file -> !sources.contains(file))
                    .forEach(file -> set.excluded.add(file.getPath()));
        }
        set.otherOutputs.addAll(JavaProject.existing(outputs));
        set.otherOutputs.remove(set.classes);
        set.classpath.addAll(JavaProject.existing(classpath));

        List<String> all = set.compilerArguments;
        all.addAll(arguments.get());
        set.encoding = take("-encoding", all).orElseGet(() -> encoding == null ? platformEncoding() : encoding);
        if (all.stream().noneMatch(argument -> argument.startsWith("--release"))) {
            all.add(0, "-source");
            all.add(1, sourceLevel);
            all.add(2, "-target");
            all.add(3, targetLevel);
        }
        if (processors.isEmpty()) {
            all.add("-proc:none");
        } else {
            Collections.addAll(all, "-processorpath", processors.getAsPath());
        }
        return set;
    }

    private void addOptions(CompileOptions options) {
        if (options.getRelease().isPresent()) {
            arguments.add("--release", options.getRelease().get().toString());
        }
        if (options.isDebug()) {
            String level = options.getDebugOptions().getDebugLevel();
            arguments.add(level == null ? "-g" : "-g:" + level.trim());
        }
        if (options.isDeprecation()) {
            arguments.add("-deprecation");
        }
        if (!options.isWarnings()) {
            arguments.add("-nowarn");
        }
        if (options.getBootstrapClasspath() != null && !options.getBootstrapClasspath().isEmpty()) {
            arguments.add("-bootclasspath", options.getBootstrapClasspath().getAsPath());
        }
        if (options.getExtensionDirs() != null) {
            arguments.add("-extdirs", options.getExtensionDirs());
        }
        List<?> forJvm = options.getForkOptions().getJvmArgs();
        if (forJvm != null) {
            forJvm.forEach(argument -> arguments.add("-J" + argument));
        }
        options.getForkOptions().getJvmArgumentProviders().forEach(provider ->
                provider.asArguments().forEach(argument -> arguments.add("-J" + argument)));
        arguments.add(options.getCompilerArgs());
        options.getCompilerArgumentProviders().forEach(arguments::add);
    }

    /** Removes an option, and returns its value. */
    private static Optional<String> take(String option, List<String> arguments) {
        int position = arguments.indexOf(option);
        if (position < 0 || position == arguments.size() - 1) {
            return Optional.empty();
        }
        arguments.remove(position);
        return Optional.of(arguments.remove(position));
    }

    /** Under LANG=C that is ASCII, which UTF-8 includes. */
    private static String platformEncoding() {
        Charset platform = Charset.defaultCharset();
        return platform.equals(StandardCharsets.US_ASCII) ? "UTF-8" : platform.name();
    }
}
