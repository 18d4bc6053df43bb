package dev.ginrs.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Loads the engine from {@code native/CLASSIFIER/} in the jar. */
final class NativeLibrary {
    static final String DIRECTORY_PROPERTY = "ginrs.native.directory";

    private static final String FILE = System.mapLibraryName("gin_jni");
    private static final Duration STALE_AFTER = Duration.ofHours(1);

    private static boolean loaded;

    private NativeLibrary() {
    }

    static synchronized void load() throws EngineException {
        if (loaded) {
            return;
        }
        String classifier = classifier(System.getProperty("os.name"), System.getProperty("os.arch"));
        URL library = NativeLibrary.class.getResource("/native/" + classifier + "/" + FILE);
        if (library == null) {
            throw new EngineException(EngineException.BAD_INPUT, "this plugin holds no engine for " + classifier
                    + ". Build one on this machine with `cargo xtask install`.");
        }
        StringBuilder failures = new StringBuilder();
        for (Path directory : directories()) {
            try {
                loadCopy(library, directory);
                loaded = true;
                return;
            } catch (IOException | UnsatisfiedLinkError failure) {
                failures.append("\n  ").append(directory).append(": ").append(failure);
            }
        }
        throw new EngineException(EngineException.BAD_INPUT, "cannot load gin's engine. It needs a folder that is "
                + "writable and not mounted noexec: name one with -D" + DIRECTORY_PROPERTY + "=FOLDER." + failures);
    }

    /** Rust's names for the system and the processor. Others pass through, and find no library. */
    static String classifier(String osName, String osArch) {
        String system = osName.toLowerCase(Locale.ROOT).replaceFirst("^mac.*", "macos").replaceFirst(" .*", "");
        String processor = osArch.replace("amd64", "x86_64").replace("arm64", "aarch64");
        return system + "-" + processor + (system.equals("linux") && runsOnMusl() ? "-musl" : "");
    }

    private static boolean runsOnMusl() {
        try {
            List<String> mappings = Files.readAllLines(Paths.get("/proc/self/maps"), StandardCharsets.ISO_8859_1);
            return mappings.stream().anyMatch(mapping -> mapping.contains("/ld-musl-"));
        } catch (IOException withoutProc) {
            return false;
        }
    }

    private static List<Path> directories() {
        String chosen = System.getProperty(DIRECTORY_PROPERTY);
        if (chosen != null) {
            return Collections.singletonList(Paths.get(chosen));
        }
        return Arrays.asList(Paths.get(System.getProperty("java.io.tmpdir")),
                Paths.get(System.getProperty("user.home"), ".cache", "gin"));
    }

    /** The JVM ties a library file to one class loader, so each loader gets a copy of its own. */
    private static void loadCopy(URL library, Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        sweep(directory);
        Path copy = directory.resolve(UUID.randomUUID() + "-" + FILE).toAbsolutePath();
        try (InputStream bytes = library.openStream()) {
            Files.copy(bytes, copy);
            System.load(copy.toString());
        } finally {
            copy.toFile().delete();
        }
    }

    /** Windows cannot delete a loaded library, so its copies wait for a later run. */
    private static void sweep(Path directory) throws IOException {
        long staleBefore = Instant.now().minus(STALE_AFTER).toEpochMilli();
        try (DirectoryStream<Path> copies = Files.newDirectoryStream(directory, "*-*-*-*-*-" + FILE)) {
            for (Path copy : copies) {
                if (copy.toFile().lastModified() < staleBefore) {
                    copy.toFile().delete();
                }
            }
        }
    }
}
