package dev.ginrs.gradle;

import java.io.File;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.Project;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Builds what a project's tests need, and describes the project. Not for users. */
@UntrackedTask(because = "it writes no file")
public abstract class PartTask extends DefaultTask {
    static final String NAME = "ginPart";

    private final Parts parts = new Parts(this);
    private final String projectPath;
    private final File directory;
    private final Map<String, Property<?>> options;
    private final Map<String, String> unknownOptions;
    private final Provider<JavaProject> java;

    @Inject
    public PartTask(GinExtension extension) {
        Project project = getProject();
        projectPath = project.getPath();
        directory = project.getProjectDir();
        options = extension.byName();
        unknownOptions = extension.unknown();
        // As inputs, values that other tasks produce bring those tasks along.
        options.forEach((name, value) -> getInputs().property(name, value).optional(true));
        java = project.provider(() -> JavaProject.isOne(project) ? new JavaProject(project) : null);
        dependsOn((Callable<?>) () ->
                JavaProject.isOne(project) ? JavaProject.prerequisites(project) : Collections.emptyList());
        setDescription("Prepares this project for gin's tasks.");
    }

    @TaskAction
    void describe() {
        Part part = new Part();
        part.path = projectPath;
        part.directory = directory.getPath();
        part.options.putAll(unknownOptions);
        options.forEach((name, value) -> {
            if (value.isPresent()) {
                part.options.put(name, Options.text(value));
            }
        });
        JavaProject described = java.getOrNull();
        if (described != null) {
            described.addTo(part);
        }
        parts.put(part);
    }
}
