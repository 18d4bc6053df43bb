package dev.ginrs.worker.runtime;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The project's class files, each read once. */
public final class ClassStore {
    private static final Entry FOREIGN = new Entry(null, null, false);

    private final List<String> mainFolders;
    private final List<String> testFolders;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();

    public ClassStore(List<String> mainFolders, List<String> testFolders) {
        this.mainFolders = mainFolders;
        this.testFolders = testFolders;
    }

    /** Null for a class that is not the project's. */
    public byte[] bytes(String name) {
        return entry(name).bytes;
    }

    /** Whether the class is the project's, and not one of its tests. */
    public boolean isMain(String name) {
        return entry(name).main;
    }

    public List<String> mainFolders() {
        return mainFolders;
    }

    public List<String> testFolders() {
        return testFolders;
    }

    CodeSource codeSource(String name) {
        return entry(name).source;
    }

    private Entry entry(String name) {
        return entries.computeIfAbsent(name, key -> {
            Entry test = find(key, testFolders, false);
            return test == FOREIGN ? find(key, mainFolders, true) : test;
        });
    }

    private static Entry find(String name, List<String> folders, boolean main) {
        for (String folder : folders) {
            File file = new File(folder, name.replace('.', '/') + ".class");
            if (file.isFile()) {
                try {
                    CodeSource source = new CodeSource(new File(folder).toURI().toURL(), (Certificate[]) null);
                    return new Entry(Files.readAllBytes(file.toPath()), source, main);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
        return FOREIGN;
    }

    private static final class Entry {
        final byte[] bytes;
        final CodeSource source;
        final boolean main;

        Entry(byte[] bytes, CodeSource source, boolean main) {
            this.bytes = bytes;
            this.source = source;
            this.main = main;
        }
    }
}
