package dev.ginrs.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.gradle.api.Project;
import org.gradle.api.artifacts.ProjectDependency;

/** The projects in which this build runs the tasks of one name. */
final class Selection {
    final File rootDirectory;
    final File buildDirectory;
    /** The selected projects that lie below no other, by path, with their folders. */
    final Map<String, File> tops = new LinkedHashMap<>();
    /** The paths of those, and of all projects below them. */
    final Set<String> covered = new TreeSet<>();
    /** The paths of other projects that depend on one of them. */
    final Set<String> dependents = new TreeSet<>();

    /** Needs the task graph. */
    Selection(Project root, String task) {
        rootDirectory = root.getProjectDir();
        buildDirectory = root.getLayout().getBuildDirectory().get().getAsFile();
        List<Project> projects = new ArrayList<>(root.getAllprojects());
        projects.sort(Comparator.comparing(Project::getDepth).thenComparing(Project::getPath));
        for (Project project : projects) {
            boolean isSelected = root.getGradle().getTaskGraph().hasTask(taskPath(project.getPath(), task));
            if (isSelected && !covered.contains(project.getPath())) {
                tops.put(project.getPath(), project.getProjectDir());
                project.getAllprojects().forEach(below -> covered.add(below.getPath()));
            }
        }
        Set<String> names = covered.stream().map(path -> root.project(path).getName()).collect(Collectors.toSet());
        for (Project project : projects) {
            if (!covered.contains(project.getPath()) && JavaProject.isOne(project)
                    && project.getConfigurations().stream().flatMap(each -> each.getDependencies().stream())
                            .anyMatch(it -> it instanceof ProjectDependency && names.contains(it.getName()))) {
                dependents.add(project.getPath());
            }
        }
    }

    static String taskPath(String project, String task) {
        return (project.equals(":") ? "" : project) + ":" + task;
    }

    /** The project whose task does the work of all. */
    String leader() {
        return tops.keySet().iterator().next();
    }
}
