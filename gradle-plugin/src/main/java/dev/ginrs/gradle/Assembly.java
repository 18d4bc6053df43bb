package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.gradle.api.GradleException;

/** Joins the projects' parts into one description. */
final class Assembly {
    private final List<Part> parts;
    private final Map<String, List<String>> unpacked = new HashMap<>();

    Assembly(List<Part> parts) {
        this.parts = parts.stream().filter(part -> part.module != null).collect(Collectors.toList());
    }

    static List<String> outputs(Request.SourceSet set) {
        List<String> outputs = new ArrayList<>(set.otherOutputs);
        if (set.classes != null) {
            outputs.add(0, set.classes);
        }
        return outputs;
    }

    Request.Project describe(File rootDirectory, File buildDirectory) {
        if (parts.isEmpty()) {
            throw new GradleException("no selected project has the Java plugin and sources. Run the task at the root "
                    + "of the build, or in another project.");
        }
        Set<String> usedByTests = new HashSet<>();
        for (Part part : parts) {
            unpack(part.module.main.classpath);
            unpack(part.module.test.classpath);
            usedByTests.addAll(part.module.test.classpath);
        }
        Request.Project project = new Request.Project();
        project.root = root(rootDirectory.toPath()).toString();
        project.buildDirectory = buildDirectory.getPath();
        Set<Part> visited = new HashSet<>();
        for (Part part : parts) {
            claimOutputs(part, usedByTests);
            addInOrder(part, visited, project.modules);
        }
        return project;
    }

    /** The nearest folder that holds every project: one may lie beside the root project. */
    private Path root(Path top) {
        Path root = top;
        for (Part part : parts) {
            while (root.getParent() != null && !Paths.get(part.directory).startsWith(root)) {
                root = root.getParent();
            }
        }
        return root;
    }

    /** Test fixtures and the like must be loaded anew with each variant, so they count among the tests' outputs. */
    private static void claimOutputs(Part part, Set<String> usedByTests) {
        Request.Module module = part.module;
        List<String> own = outputs(module.main);
        module.main.classpath.removeAll(own);
        own.addAll(outputs(module.test));
        part.outputs.stream().flatMap(List::stream).distinct()
                .filter(folder -> usedByTests.contains(folder) && !own.contains(folder))
                .forEach(module.test.otherOutputs::add);
        module.test.classpath.removeAll(outputs(module.main));
        module.test.classpath.removeAll(outputs(module.test));
        module.testRun.scanned.removeAll(outputs(module.test));
    }

    private void addInOrder(Part part, Set<Part> visited, List<Request.Module> modules) {
        if (visited.add(part)) {
            Set<String> classpath = new HashSet<>(part.module.main.classpath);
            parts.stream().filter(other -> !Collections.disjoint(classpath, outputs(other.module.main)))
                    .forEach(other -> addInOrder(other, visited, modules));
            modules.add(part.module);
        }
    }

    /** Gradle hands a project's classes to others in a jar, where no variant could replace them. */
    private void unpack(List<String> classpath) {
        List<String> entries = classpath.stream()
                .flatMap(entry -> unpacked.computeIfAbsent(entry, this::replacement).stream())
                .distinct().collect(Collectors.toList());
        classpath.clear();
        classpath.addAll(entries);
    }

    private List<String> replacement(String entry) {
        Path jar = Paths.get(entry);
        // One project's build directory may hold the others'.
        return parts.stream().filter(part -> entry.equals(part.jar) || jar.startsWith(part.module.buildDirectory))
                .filter(part -> entry.endsWith(".jar") && Files.isRegularFile(jar))
                .map(part -> ProjectJar.replacement(jar, part)).filter(entries -> !entries.isEmpty())
                .findFirst().orElse(Collections.singletonList(entry));
    }
}
