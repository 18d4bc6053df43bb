package dev.ginrs.maven;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/**
 * Makes one run out of a goal that Maven executes in every module: each module checks in, and the last starts the run.
 * An aggregator goal would not do, because since Maven 3.9 it compiles only the first of the modules that -pl selects.
 */
final class Gathering {
    private final MavenSession session;
    private final MojoExecution execution;
    private final List<MavenProject> expected;
    /** Modules may load the plugin apart, so this holds only classes of Maven and the JDK. */
    private final Map<String, Object> shared;

    Gathering(MavenSession session, MojoExecution execution) {
        this.session = session;
        this.execution = execution;
        this.expected = session.getProjects().stream().filter(this::executesTheGoal).collect(Collectors.toList());
        this.shared = session.getPluginContext(execution.getMojoDescriptor().getPluginDescriptor(), expected.get(0));
    }

    private boolean executesTheGoal(MavenProject module) {
        if (execution.getSource() == MojoExecution.Source.CLI || module.equals(session.getCurrentProject())) {
            return true;
        }
        Plugin plugin = module.getPlugin(execution.getPlugin().getKey());
        return plugin != null && plugin.getExecutions().stream()
                .anyMatch(each -> each.getId().equals(execution.getExecutionId()) && Goal.isBound(each));
    }

    /** Checks the current module in. For the last one, returns all of them as compiled, in build order. */
    Optional<List<MavenProject>> arrive(Map<String, String> options) {
        // Compiling happens in a forked lifecycle, on a copy that Maven drops after the goal. What plugins add there,
        // such as source roots and properties, is only in that copy.
        MavenProject current = session.getCurrentProject();
        MavenProject compiled = current.getExecutionProject().clone();
        compiled.setArtifacts(current.getArtifacts());
        synchronized (shared) {
            shared.put(key(current.getId()), compiled);
            if (current.equals(expected.get(0))) {
                shared.put(key("options"), options);
            }
            if (!expected.stream().allMatch(module -> shared.containsKey(key(module.getId())))) {
                return Optional.empty();
            }
            return Optional.of(expected.stream().map(module -> (MavenProject) shared.remove(key(module.getId())))
                    .collect(Collectors.toList()));
        }
    }

    /** The options of the first module, which is the parent where there is one. */
    @SuppressWarnings("unchecked")
    Map<String, String> options() {
        return (Map<String, String>) shared.get(key("options"));
    }

    private String key(String name) {
        return execution.getGoal() + "@" + execution.getExecutionId() + " " + name;
    }
}
