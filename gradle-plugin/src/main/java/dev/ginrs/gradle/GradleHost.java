package dev.ginrs.gradle;

import dev.ginrs.bridge.Host;
import dev.ginrs.bridge.NestedBuild;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.logging.Logger;

/** Serves the engine with Gradle's log and repositories. */
final class GradleHost implements Host {
    private final Logger log;
    private final NestedGradle gradle;
    private final Selection selection;
    private final Path root;
    private final String resolvingProject;
    private final File scratch;

    GradleHost(Logger log, NestedGradle gradle, Selection selection, Path root, String resolvingProject, File scratch) {
        this.log = log;
        this.gradle = gradle;
        this.selection = selection;
        this.root = root;
        this.resolvingProject = resolvingProject;
        this.scratch = scratch;
    }

    @Override
    public void debug(String message) {
        log.info(message);
    }

    @Override
    public void info(String message) {
        log.lifecycle(message);
    }

    @Override
    public void warn(String message) {
        log.warn("warning: {}", message);
    }

    @Override
    public void progress(String line) {
        log.lifecycle(line);
    }

    /** A task from the configuration cache has no repositories, so this takes a nested build. */
    @Override
    public NestedBuild fetch(List<String> coordinates, File answer) throws IOException {
        NestedBuild build = gradle.command(selection.rootDirectory, answer, scratch);
        build.arguments.add("-P" + ResolveTask.ARTIFACT + "=" + String.join(",", coordinates));
        build.arguments.add(Selection.taskPath(resolvingProject, ResolveTask.NAME));
        return build;
    }

    /** The same projects, less those that the checkout does not have yet. */
    @Override
    public NestedBuild describe(File checkout, File description) {
        try {
            NestedBuild build = gradle.command(counterpart(selection.rootDirectory, checkout), description, scratch);
            List<String> tasks = new ArrayList<>();
            selection.tops.forEach((path, folder) -> {
                if (counterpart(folder, checkout).isDirectory()) {
                    tasks.add(Selection.taskPath(path, DescribeTask.NAME));
                }
            });
            if (tasks.isEmpty()) {
                tasks.add(DescribeTask.NAME);
            }
            build.arguments.addAll(tasks);
            return build;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private File counterpart(File file, File checkout) {
        return checkout.toPath().resolve(root.relativize(file.toPath())).toFile();
    }
}
