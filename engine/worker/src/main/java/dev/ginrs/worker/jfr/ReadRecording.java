package dev.ginrs.worker.jfr;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;

/** Reads a Flight Recorder file. It names none of the reader's classes, which early builds of Java 8 lack. */
public final class ReadRecording implements Operation {
    private String path;
    /** Where the project's main classes are. */
    private List<String> folders;

    @Override
    public Profile run(Channel channel) {
        Profile profile = new Profile();
        try {
            if (Profile.isSupported()) {
                new SampleReader(this::hasClassFile, profile).read(Paths.get(path));
            } else {
                profile.problem = "noReader";
            }
        } catch (IOException | RuntimeException | InternalError | OutOfMemoryError e) {
            // The JDK's parser trusts the sizes and offsets in a damaged file.
            String cause = e.getMessage() == null ? "it is damaged" : e.getMessage();
            profile.problem = Collections.singletonMap("unreadable", cause);
        }
        return profile;
    }

    private boolean hasClassFile(String name) {
        return folders.stream().anyMatch(folder -> new File(folder, name.replace('.', '/') + ".class").isFile());
    }
}
