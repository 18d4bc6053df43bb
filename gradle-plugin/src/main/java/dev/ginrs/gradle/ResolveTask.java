package dev.ginrs.gradle;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Fetches a jar from the project's repositories for an outer build, and writes its path. Not for users. */
@UntrackedTask(because = "it answers one question")
public abstract class ResolveTask extends DefaultTask {
    static final String NAME = "ginResolve";
    static final String ARTIFACT = "ginrs.artifact";

    private final String answer;
    private final FileCollection jar;

    @Inject
    public ResolveTask(String answer) {
        Project project = getProject();
        this.answer = answer;
        jar = project.files(project.getProviders().gradleProperty(ARTIFACT).map(artifact -> jar(project, artifact)));
    }

    static Configuration jar(Project project, String coordinates) {
        return project.getConfigurations()
                .detachedConfiguration(project.getDependencies().create(coordinates + "@jar"));
    }

    @TaskAction
    void resolve() throws IOException {
        Files.write(Paths.get(answer), jar.getSingleFile().getPath().getBytes(StandardCharsets.UTF_8));
    }
}
