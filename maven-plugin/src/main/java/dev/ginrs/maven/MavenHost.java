package dev.ginrs.maven;

import dev.ginrs.bridge.Host;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.maven.plugin.logging.Log;
import org.eclipse.aether.RepositoryException;

/** Serves the engine with Maven's log and repositories. */
final class MavenHost implements Host {
    private final Log log;
    private final Repositories repositories;

    MavenHost(Log log, Repositories repositories) {
        this.log = log;
        this.repositories = repositories;
    }

    @Override
    public void debug(String message) {
        eachLine(message, log::debug);
    }

    @Override
    public void info(String message) {
        eachLine(message, log::info);
    }

    @Override
    public void warn(String message) {
        eachLine(message, log::warn);
    }

    @Override
    public void progress(String line) {
        log.info(line);
    }

    @Override
    public File resolve(String coordinates) throws IOException {
        try {
            return repositories.jar(coordinates);
        } catch (RepositoryException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    /** Maven puts its prefix before the first line only, which would skew a table. */
    private static void eachLine(String message, Consumer<String> log) {
        Arrays.stream(message.split("\\R")).forEach(log);
    }
}
