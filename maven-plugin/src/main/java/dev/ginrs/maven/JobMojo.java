package dev.ginrs.maven;

import dev.ginrs.bridge.Engine;
import dev.ginrs.bridge.EngineException;
import dev.ginrs.bridge.Request;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;

/** Describes the build and hands it to the engine. Each goal is a generated subclass with its job's options. */
public abstract class JobMojo extends AbstractMojo {
    static final String PREFIX = "gin.";

    @Parameter(defaultValue = "${session}", readonly = true)
    private MavenSession session;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true)
    private MojoExecution execution;

    @Inject
    private MavenPluginManager plugins;

    @Inject
    private ToolchainManager toolchains;

    @Inject
    private RepositorySystem repositorySystem;

    @Inject
    private LifecycleExecutor lifecycles;

    @Inject
    private BuildPluginManager mojos;

    /** Adds the goal's parameters by name, with null for those that are not set. */
    protected abstract void addParameters(Map<String, String> options);

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        if (session.getUserProperties().containsKey(NestedMaven.IN_COPY)
                || new Repositories(repositorySystem, session).answerCommand()) {
            return;
        }
        Gathering gathering = new Gathering(session, execution);
        Optional<List<MavenProject>> modules = gathering.arrive(options());
        Map<MavenProject, Lifecycle> stopped = new LinkedHashMap<>();
        try {
            Lifecycle.undoOfflineCoverage(session.getCurrentProject());
            if (modules.isPresent()) {
                modules.get().forEach(module -> stopped.put(module, new Lifecycle(session, module, lifecycles)));
                run(stopped, gathering.options());
            } else {
                getLog().info("gin runs once, after the last module.");
            }
        } catch (UnusableBuild failure) {
            throw new MojoFailureException(failure.getMessage(), failure);
        } finally {
            stopped.values().forEach(lifecycle -> lifecycle.finish(mojos, getLog()));
        }
    }

    private void run(Map<MavenProject, Lifecycle> modules, Map<String, String> options)
            throws MojoExecutionException, MojoFailureException {
        Repositories repositories = new Repositories(repositorySystem, session);
        Request.Project project =
                new Reactor(session, execution, plugins, toolchains, repositories, getLog()).describe(modules);
        getLog().debug("The build as gin sees it: " + project);
        NestedMaven nested = new NestedMaven(session, execution, project);
        if (nested.answerOuterBuild()) {
            return;
        }
        try {
            new Engine().run(new Request(execution.getGoal(), project, options).toJson(),
                    new MavenHost(getLog(), repositories, nested));
        } catch (EngineException failure) {
            if (failure.isFault()) {
                throw new MojoExecutionException(failure.getMessage(), failure);
            }
            throw new MojoFailureException(failure.getMessage(), failure);
        }
    }

    /** The command line wins over the POM. Unknown names go along, for the engine to name the nearest. */
    private Map<String, String> options() {
        Map<String, String> options = new TreeMap<>();
        addParameters(options);
        options.values().removeIf(Objects::isNull);

        // A POM may hold the options of several goals, and `gin.version` for the plugin itself.
        Map<String, String> unknown = withPrefix(session.getCurrentProject().getProperties());
        unknown.putAll(withPrefix(session.getSystemProperties()));
        declaration().ifPresent(plugin -> {
            addElements(plugin.getConfiguration(), unknown);
            plugin.getExecutions().forEach(each -> addElements(each.getConfiguration(), unknown));
        });
        unknown.keySet().removeAll(parametersOfAllGoals());

        options.putAll(unknown);
        options.putAll(withPrefix(session.getUserProperties()));
        return options;
    }

    /** This plugin as the POM has it. Maven itself passes on only the elements that the goal knows. */
    private Optional<Plugin> declaration() {
        MavenProject project = session.getCurrentProject();
        String key = execution.getPlugin().getKey();
        if (project.getPlugin(key) != null) {
            return Optional.of(project.getPlugin(key));
        }
        return Optional.ofNullable(project.getPluginManagement()).map(managed -> managed.getPluginsAsMap().get(key));
    }

    private Set<String> parametersOfAllGoals() {
        Set<String> names = new HashSet<>();
        for (MojoDescriptor goal : execution.getMojoDescriptor().getPluginDescriptor().getMojos()) {
            names.addAll(goal.getParameterMap().keySet());
        }
        return names;
    }

    private static void addElements(Object configuration, Map<String, String> options) {
        if (configuration != null) {
            for (Xpp3Dom element : ((Xpp3Dom) configuration).getChildren()) {
                options.put(element.getName(), Objects.toString(element.getValue(), ""));
            }
        }
    }

    private static Map<String, String> withPrefix(Properties properties) {
        Map<String, String> options = new TreeMap<>();
        for (String name : properties.stringPropertyNames()) {
            if (name.startsWith(PREFIX) && !name.toLowerCase(Locale.ROOT).endsWith("version")) {
                options.put(name.substring(PREFIX.length()), properties.getProperty(name));
            }
        }
        return options;
    }
}
