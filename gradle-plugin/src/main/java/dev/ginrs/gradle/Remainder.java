package dev.ginrs.gradle;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.reporting.Reporting;
import org.gradle.api.tasks.testing.Test;

/** What a project does to its classes and tests that only the real build can show. */
final class Remainder {
    /** The tasks that make a class path, by their names. They alter no class. */
    private static final Pattern ORDINARY = Pattern.compile(
            "compile\\w*(Java|Kotlin|Groovy|Scala)|process\\w*Resources|\\w*[cC]lasses|\\w*[jJ]ar");
    private static final Pattern STARTING = Pattern.compile(
            "(?i:^(start|run|launch)|docker|compose|container|deploy|publish|migrate|flyway|liquibase)|Start|Up$");

    /** Each is a clause. */
    final List<String> neededBecause = new ArrayList<>();
    /** The paths of further Test tasks, and of those among them for which the build first starts something. */
    final List<String> tasks = new ArrayList<>();
    final List<String> externalTasks = new ArrayList<>();

    /** Of a project without Java. */
    Remainder() {
    }

    Remainder(Project project, Test test) {
        Task compile = project.getTasks().getByName(JavaPlugin.COMPILE_JAVA_TASK_NAME);
        Task classes = project.getTasks().getByName(JavaPlugin.CLASSES_TASK_NAME);
        if (compile.getActions().size() > 1 || !classes.getActions().isEmpty()) {
            neededBecause.add("the build adds an action to " + compile.getPath());
        }
        if (test.getActions().size() > (test.getExtensions().findByName("jacoco") == null ? 1 : 2)) {
            neededBecause.add("the build adds an action to " + test.getPath());
        }
        Set<Task> around = new HashSet<>(compile.getFinalizedBy().getDependencies(compile));
        around.addAll(dependencies(classes));
        around.addAll(dependencies(test));
        around.stream().filter(task -> !isOrdinary(task) && follows(task, compile, new HashSet<>())
                        || compile.getFinalizedBy().getDependencies(compile).contains(task))
                .map(Task::getPath).sorted().forEach(path -> neededBecause.add(path + " runs after the compiler"));

        for (Test other : new ArrayList<>(project.getTasks().withType(Test.class))) {
            if (other != test && other.getEnabled()) {
                boolean starts = dependencies(other).stream().map(Task::getName).anyMatch(STARTING.asPredicate());
                (starts ? externalTasks : tasks).add(other.getPath());
            }
        }
        tasks.forEach(path -> neededBecause.add(path + " runs more tests"));
    }

    /** What undoes the work of the tasks that run before the tests, such as stopping a server. */
    static List<Task> clearingUp(Test test) {
        return test.getFinalizedBy().getDependencies(test).stream()
                .filter(task -> !(task instanceof Reporting) && !task.getName().matches("(?i).*(report|coverage).*"))
                .filter(task -> !follows(task, test, new HashSet<>())).collect(Collectors.toList());
    }

    private static boolean isOrdinary(Task task) {
        return task instanceof Test || ORDINARY.matcher(task.getName()).matches()
                && !task.getName().matches("(?i).*(enhance|weav|instrument|transform|shadow).*");
    }

    private static boolean follows(Task task, Task earlier, Set<Task> seen) {
        return task == earlier || seen.add(task) && task.getProject() == earlier.getProject()
                && dependencies(task).stream().anyMatch(other -> follows(other, earlier, seen));
    }

    private static Set<? extends Task> dependencies(Task task) {
        return task.getTaskDependencies().getDependencies(task);
    }
}
