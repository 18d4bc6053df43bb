package dev.ginrs.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskContainer;

/** Gives a project, and those below it, the {@code gin} extension and a task for each job. */
public final class GinPlugin implements Plugin<Project> {
    private static final String EXTENSION = "gin";

    @Override
    public void apply(Project project) {
        // An init script and a build script each load a copy of this class.
        if (project.getExtensions().findByName(EXTENSION) == null) {
            register(project, extension(project));
        }
        project.getChildProjects().values().forEach(child -> child.getPluginManager().apply(GinPlugin.class));
    }

    private static GinExtension extension(Project project) {
        GinExtension extension = project.getExtensions().create(EXTENSION, GinExtension.class);
        Project parent = project.getParent();
        GinExtension inherited = parent == null ? null : parent.getExtensions().findByType(GinExtension.class);
        if (inherited != null) {
            extension.inherit(inherited);
        }
        return extension;
    }

    private static void register(Project project, GinExtension extension) {
        TaskContainer tasks = project.getTasks();
        tasks.register(PartTask.NAME, PartTask.class, extension);
        for (Job job : Job.values()) {
            tasks.register(job.task, JobTask.class, job);
        }
        Provider<String> answer = project.getProviders().gradleProperty(NestedGradle.ANSWER);
        if (answer.isPresent()) {
            tasks.register(DescribeTask.NAME, DescribeTask.class, answer.get());
            tasks.register(ResolveTask.NAME, ResolveTask.class, answer.get());
        }
    }
}
