package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.runtime.ClassStore;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;

/** Searches the build's output without parsing it. Class names are internal ones, with slashes. */
public final class Catalogue {
    private static Catalogue last;

    private final ClassStore store;
    private final List<String> classes = new ArrayList<>();
    private final Map<String, List<String>> mentions = new HashMap<>();
    private final Map<String, List<String>> supertypes = new HashMap<>();

    private Catalogue(ClassStore store) {
        this.store = store;
        for (String folder : store.mainFolders()) {
            files(folder).stream().map(file -> Paths.get(folder).relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && !name.contains("-"))
                    .map(name -> name.substring(0, name.lastIndexOf('.')).replace(File.separatorChar, '/'))
                    .filter(name -> store.isMain(name.replace('/', '.'))).forEach(classes::add);
        }
    }

    public static synchronized Catalogue of(ClassStore store) {
        if (last == null || last.store != store) {
            last = new Catalogue(store);
        }
        return last;
    }

    /** The main classes. */
    public List<String> classes() {
        return classes;
    }

    /** The direct supertypes of a main class, or null for any other class. */
    public synchronized List<String> supertypes(String name) {
        return !store.isMain(name.replace('/', '.')) ? null : supertypes.computeIfAbsent(name, key -> {
            ClassReader header = new ClassReader(store.bytes(key.replace('/', '.')));
            List<String> found = new ArrayList<>(Arrays.asList(header.getInterfaces()));
            found.add(header.getSuperName());
            return found;
        });
    }

    /** The main classes whose files hold some text. */
    synchronized List<String> mentioning(String text) {
        return mentions.computeIfAbsent(text, key -> classes.stream()
                .filter(name -> holds(store.bytes(name.replace('/', '.')), key)).collect(Collectors.toList()));
    }

    static boolean holds(byte[] file, String text) {
        return new String(file, StandardCharsets.ISO_8859_1)
                .contains(new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
    }

    static List<Path> files(String folder) {
        if (!Files.isDirectory(Paths.get(folder))) {
            return Collections.emptyList();
        }
        try (Stream<Path> all = Files.walk(Paths.get(folder), FileVisitOption.FOLLOW_LINKS)) {
            return all.filter(Files::isRegularFile).sorted().collect(Collectors.toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
