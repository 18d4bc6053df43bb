package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.tasks.UntrackedTask;

/** Writes the description for the {@code gin} command, or for an outer build. Not for users. */
@UntrackedTask(because = "it answers one question")
public abstract class DescribeTask extends BuildTask {
    static final String NAME = "ginDescribe";

    private final String answer;

    @Inject
    public DescribeTask(String answer) {
        this.answer = answer;
    }

    @Override
    void run(Selection selected, List<Part> covered, Request.Project project) throws IOException {
        Files.write(Paths.get(answer), project.toJson().getBytes(StandardCharsets.UTF_8));
    }
}
