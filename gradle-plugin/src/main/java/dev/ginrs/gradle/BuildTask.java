package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** A task that every project has, and that runs once: in the first selected project, for all that are selected. */
@UntrackedTask(because = "it measures time")
public abstract class BuildTask extends DefaultTask {
    final NestedGradle nested = new NestedGradle(getProject().getGradle());
    private final Parts parts = new Parts(this);
    private final String projectPath;
    private final Provider<Selection> selection;

    BuildTask() {
        Project project = getProject();
        Project root = project.getRootProject();
        String name = getName();
        projectPath = project.getPath();
        selection = project.provider(() -> new Selection(root, name));
        project.getAllprojects().forEach(below -> dependsOn(Selection.taskPath(below.getPath(), PartTask.NAME)));
        // Tests that run in the same build would disturb the timings.
        mustRunAfter((Callable<?>) () -> root.getAllprojects().stream()
                .flatMap(any -> Stream.of(PartTask.NAME, JavaPlugin.TEST_TASK_NAME).map(any.getTasks()::findByName))
                .filter(Objects::nonNull).collect(Collectors.toList()));
        finalizedBy((Callable<?>) () -> project.getAllprojects().stream().filter(JavaProject::isOne)
                .map(below -> Remainder.clearingUp(JavaProject.testTask(below))).collect(Collectors.toList()));
        onlyIf("it does the work of all selected projects", task -> ((BuildTask) task).leads());
    }

    abstract void run(Selection selected, List<Part> covered, Request.Project project) throws IOException;

    @TaskAction
    void gather() throws IOException {
        Selection selected = selection.get();
        List<Part> covered = selected.covered.stream().map(this::partOf).collect(Collectors.toList());
        Request.Project project = new Assembly(covered).describe(selected.rootDirectory, selected.buildDirectory);
        project.build = nested.testing(selected, covered, Paths.get(project.root));
        run(selected, covered, project);
    }

    private boolean leads() {
        return selection.get().leader().equals(projectPath);
    }

    private Part partOf(String path) {
        return parts.get(path).orElseThrow(() -> new GradleException("the project " + path + " was not built. Mend "
                + "it, or name the task in the other projects only, as in `:core:" + getName() + "`."));
    }
}
