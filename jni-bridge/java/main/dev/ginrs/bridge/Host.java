package dev.ginrs.bridge;

import java.io.File;
import java.io.IOException;
import java.util.List;

/** What the engine needs from a build. Every call comes on the thread that called {@link Engine#run}. */
public interface Host {
    void debug(String message);

    void info(String message);

    void warn(String message);

    /** One line about how far the run is. These come seldom enough for a log. */
    void progress(String line);

    /** A line that a CI service reads, so nothing may stand before it. */
    default void print(String line) {
        info(line);
    }

    /** Finds or downloads the jar {@code group:name:version}, without its dependencies. */
    default File resolve(String coordinates) throws IOException {
        throw new IOException("this host fetches no jars");
    }

    /** The absolute paths of some jars, and of all that they need to run. */
    default List<String> resolveWithDependencies(List<String> coordinates) throws IOException {
        throw new IOException("this host fetches single jars only");
    }

    /**
     * For a host that cannot fetch jars while it runs a job: the command that does, and lists their paths in
     * {@code answer}, one on each line. The engine runs it. Coordinates that end in {@code @jar} name one jar alone.
     */
    default NestedBuild fetch(List<String> coordinates, File answer) throws IOException {
        return null;
    }

    /**
     * The command that builds another checkout with this build's settings, and writes its {@link Request.Project} to
     * {@code description} as JSON. The engine runs it in {@code root}, which stands for the project's root.
     */
    NestedBuild describe(File root, File description);
}
