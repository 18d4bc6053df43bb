package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.bundling.AbstractArchiveTask;
import org.gradle.api.tasks.testing.Test;

/**
 * A project with the Java plugin. This class and those it holds read the build in their constructors, keep only what
 * the configuration cache can store, and look at files once the tasks have made them.
 */
final class JavaProject {
    private final String name;
    private final File buildDirectory;
    private final File jar;
    private final Compilation main;
    private final Compilation test;
    private final TestTask tests;
    private final Remainder remainder;
    private final Map<String, Request.AnalyzerSettings> analyzers;
    private final List<FileCollection> outputs = new ArrayList<>();

    JavaProject(Project project) {
        SourceSetContainer sets = project.getExtensions().getByType(SourceSetContainer.class);
        SourceSet testSet = sets.getByName(SourceSet.TEST_SOURCE_SET_NAME);
        name = project.getParent() == null ? project.getName() : project.getPath().substring(1);
        buildDirectory = project.getLayout().getBuildDirectory().get().getAsFile();
        jar = project.getTasks().named(JavaPlugin.JAR_TASK_NAME, AbstractArchiveTask.class).get().getArchiveFile()
                .get().getAsFile();
        main = new Compilation(project, sets.getByName(SourceSet.MAIN_SOURCE_SET_NAME));
        test = new Compilation(project, testSet);
        tests = new TestTask(project, testTask(project), testSet);
        remainder = new Remainder(project, testTask(project));
        analyzers = Analyzers.of(project);
        sets.forEach(set -> outputs.add(project.files(set.getOutput())));
    }

    static boolean isOne(Project project) {
        return project.getPluginManager().hasPlugin("java");
    }

    /** All that {@code gradle test} builds first, but no other tests. */
    static List<Object> prerequisites(Project project) {
        Test test = testTask(project);
        return Arrays.asList(JavaPlugin.TEST_CLASSES_TASK_NAME, test.getClasspath(),
                test.getTaskDependencies().getDependencies(test).stream().filter(task -> !(task instanceof Test))
                        .collect(Collectors.toList()));
    }

    static Test testTask(Project project) {
        return project.getTasks().named(JavaPlugin.TEST_TASK_NAME, Test.class).get();
    }

    void addTo(Part part) {
        Request.Module module = new Request.Module();
        module.name = name;
        module.buildDirectory = buildDirectory.getPath();
        module.main = main.describe(buildDirectory);
        module.test = test.describe(buildDirectory);
        tests.addTo(module);
        module.analyzers.putAll(analyzers);
        if (!main.java().equals(module.java)) {
            module.compilerJava = main.java();
        }
        if (!Assembly.outputs(module.main).isEmpty() || !Assembly.outputs(module.test).isEmpty()) {
            part.module = module;
        }
        outputs.forEach(folders -> part.outputs.add(existing(folders)));
        part.remainder = remainder;
        part.jar = jar.getPath();
    }

    static List<String> existing(FileCollection files) {
        return files.getFiles().stream().filter(File::exists).map(File::getPath).collect(Collectors.toList());
    }
}
