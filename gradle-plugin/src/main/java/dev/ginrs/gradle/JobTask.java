package dev.ginrs.gradle;

import dev.ginrs.bridge.Engine;
import dev.ginrs.bridge.EngineException;
import dev.ginrs.bridge.Host;
import dev.ginrs.bridge.Request;
import java.nio.file.Paths;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.inject.Inject;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.UntrackedTask;

/** Hands the build and the options to the engine. */
@UntrackedTask(because = "it measures time")
public abstract class JobTask extends BuildTask {
    private static final String PREFIX = "gin.";

    private final Job job;
    private final Provider<Map<String, String>> systemProperties;
    private final Provider<Map<String, String>> gradleProperties;

    @Inject
    public JobTask(Job job) {
        Project project = getProject();
        this.job = job;
        systemProperties = project.getProviders().systemPropertiesPrefixedBy(PREFIX);
        gradleProperties = project.getProviders().gradlePropertiesPrefixedBy(PREFIX);
        setGroup("gin");
        setDescription(job.summary);
    }

    @Override
    void run(Selection selected, List<Part> covered, Request.Project project) {
        getLogger().info("The build as gin sees it: {}", project);
        Request request = new Request(job.id, project, options(selected.leader(), covered));
        // The root of a build often has no repositories, but a project with tests does.
        String resolving = covered.stream().filter(part -> part.module != null)
                .max(Comparator.comparing(part -> part.module.test.classpath.size())).get().path;
        Host host =
                new GradleHost(getLogger(), nested, selected, Paths.get(project.root), resolving, getTemporaryDir());
        try {
            new Engine().run(request.toJson(), host);
        } catch (EngineException failure) {
            throw new GradleException(failure.getMessage(), failure.isFault() ? failure : null);
        }
    }

    /** Properties win over the extension. Unknown names go along, for the engine to name the nearest. */
    private Map<String, String> options(String leader, List<Part> covered) {
        Map<String, String> options = new TreeMap<>();
        covered.stream().filter(part -> part.path.equals(leader)).forEach(part -> options.putAll(forJob(part)));
        for (Part part : covered) {
            forJob(part).forEach((name, value) -> {
                if (!value.equals(options.get(name))) {
                    getLogger().warn("warning: the run has the options of the project '{}', so `{}` in '{}' has no "
                            + "effect.", leader, name, part.path);
                }
            });
        }
        addProperties(systemProperties.get(), options);
        addProperties(gradleProperties.get(), options);
        return options;
    }

    private Map<String, String> forJob(Part part) {
        Map<String, String> options = new TreeMap<>(part.options);
        for (Job other : Job.values()) {
            other.options.stream().filter(name -> !job.options.contains(name)).forEach(options::remove);
        }
        return options;
    }

    /** A build may keep the plugin's own version in {@code gin.version}. */
    private static void addProperties(Map<String, String> properties, Map<String, String> options) {
        properties.forEach((name, value) -> {
            if (!name.toLowerCase(Locale.ROOT).endsWith("version")) {
                options.put(name.substring(PREFIX.length()), value);
            }
        });
    }
}
