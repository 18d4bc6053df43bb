package dev.ginrs.gradle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Tells by its content what a jar was made from, since any task may make one. */
final class ProjectJar {
    private ProjectJar() {
    }

    /** The project's folders that are in the jar, and then a jar of whatever else it holds. Empty if none is. */
    static List<String> replacement(Path jar, Part part) {
        try {
            Set<String> packed = filesIn(jar);
            Set<String> replaced = new HashSet<>();
            List<String> entries = new ArrayList<>();
            for (List<String> sourceSet : part.outputs) {
                Set<String> files = filesBelow(sourceSet);
                int all = files.size();
                files.retainAll(packed);
                // A jar may leave out some files of its source set, and another set may share a resource's name.
                if (files.size() * 2 > all) {
                    entries.addAll(sourceSet);
                    replaced.addAll(files);
                }
            }
            packed.remove(JarFile.MANIFEST_NAME);
            if (!entries.isEmpty() && !replaced.containsAll(packed)) {
                Path rest = Paths.get(part.module.buildDirectory, "tmp", "gin").resolve(jar.getFileName());
                copyWithout(replaced, jar, rest);
                entries.add(rest.toString());
            }
            return entries;
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot take apart " + jar, failure);
        }
    }

    /** The whole jar would show each resource twice. Its time is kept, for the engine's cache. */
    private static void copyWithout(Set<String> files, Path jar, Path copy) throws IOException {
        Files.createDirectories(copy.getParent());
        Files.copy(jar, copy, StandardCopyOption.REPLACE_EXISTING);
        try (FileSystem zip = FileSystems.newFileSystem(copy, (ClassLoader) null)) {
            for (String file : files) {
                Files.delete(zip.getPath(file));
            }
        }
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(jar));
    }

    private static Set<String> filesIn(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName)
                    .collect(Collectors.toSet());
        }
    }

    private static Set<String> filesBelow(List<String> folders) throws IOException {
        Set<String> names = new HashSet<>();
        for (String folder : folders) {
            Path root = Paths.get(folder);
            try (Stream<Path> paths = Files.walk(root)) {
                paths.filter(Files::isRegularFile)
                        .forEach(file -> names.add(root.relativize(file).toString().replace(File.separatorChar, '/')));
            }
        }
        return names;
    }
}
