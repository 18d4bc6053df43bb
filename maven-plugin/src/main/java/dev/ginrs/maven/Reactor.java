package dev.ginrs.maven;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Build;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.InvalidPluginDescriptorException;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.MojoNotFoundException;
import org.apache.maven.plugin.PluginDescriptorParsingException;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.plugin.PluginResolutionException;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.logging.Log;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;

/** Describes the modules that Maven was asked to build. */
final class Reactor {
    private static final String COMPILER = "org.apache.maven.plugins:maven-compiler-plugin";
    private static final String SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin";

    private final MavenSession session;
    private final MojoExecution execution;
    private final MavenPluginManager plugins;
    private final ToolchainManager toolchains;
    private final Repositories repositories;
    private final Log log;
    private final List<String> modulesWithSkippedTests = new ArrayList<>();

    Reactor(MavenSession session, MojoExecution execution, MavenPluginManager plugins, ToolchainManager toolchains,
            Repositories repositories, Log log) {
        this.session = session;
        this.execution = execution;
        this.plugins = plugins;
        this.toolchains = toolchains;
        this.repositories = repositories;
        this.log = log;
    }

    Request.Project describe(List<MavenProject> modules) throws MojoFailureException {
        // With -pl, the top-level project is merely the first selected one.
        MavenProject top = session.getAllProjects().stream().filter(MavenProject::isExecutionRoot).findFirst()
                .orElse(session.getTopLevelProject());
        Request.Project project = new Request.Project();
        project.root = root(top).toString();
        project.buildDirectory = top.getBuild().getDirectory();
        for (MavenProject module : modules) {
            try {
                if (module.getPlugin(COMPILER) != null && module.getPlugin(SUREFIRE) != null && hasSources(module)) {
                    project.modules.add(describe(module));
                }
            } catch (UnusableBuild failure) {
                throw new MojoFailureException(module.getArtifactId() + ": " + failure.getMessage(), failure);
            }
        }
        if (project.modules.isEmpty()) {
            throw new MojoFailureException("no selected module has Java sources. Run the goal at the root of the "
                    + "build, or select other modules with -pl.");
        }
        if (!modulesWithSkippedTests.isEmpty()) {
            String skipped = "the build skips the tests of " + String.join(", ", modulesWithSkippedTests);
            if (project.modules.stream().allMatch(module -> module.test.classes == null
                    || module.testRun.excludes.contains(Surefire.EVERY_CLASS))) {
                throw new MojoFailureException(skipped + ", and gin needs tests. Turn off `skipTests`, "
                        + "`maven.test.skip` and Surefire's `skip`.");
            }
            log.warn("Because " + skipped + ", gin does too.");
        }
        return project;
    }

    /** The nearest folder that holds every module: one may lie beside the POM that lists it. */
    private Path root(MavenProject top) {
        Path root = top.getBasedir().toPath().normalize();
        for (MavenProject module : session.getProjects()) {
            while (root.getParent() != null && !module.getBasedir().toPath().normalize().startsWith(root)) {
                root = root.getParent();
            }
        }
        return root;
    }

    private static boolean hasSources(MavenProject module) {
        return !"pom".equals(module.getPackaging())
                && !(handWritten(module, module.getCompileSourceRoots()).isEmpty()
                        && handWritten(module, module.getTestCompileSourceRoots()).isEmpty());
    }

    private Request.Module describe(MavenProject module) {
        MavenSession view = session.clone();
        view.setCurrentProject(module);
        Build build = module.getBuild();

        Surefire surefire = new Surefire(executions(view, SUREFIRE, "test"), view, log);
        Classpaths classpaths = new Classpaths(module, session.getProjects());
        Jdk jdk = new Jdk(surefire.goal(), toolchains, view);
        Javac main = new Javac(executions(view, COMPILER, "compile").get(0), module, jdk, repositories);
        Javac test = new Javac(executions(view, COMPILER, "testCompile").get(0), module, jdk, repositories);

        Request.Module described = new Request.Module();
        described.name = module.getArtifactId();
        described.buildDirectory = build.getDirectory();
        described.java = jdk.java().getPath();
        List<String> mainRoots = handWritten(module, module.getCompileSourceRoots());
        described.main = sourceSet(main, mainRoots, build.getOutputDirectory());
        described.main.classpath.addAll(classpaths.forCompiling());
        List<String> testRoots = handWritten(module, module.getTestCompileSourceRoots());
        described.test = sourceSet(test, testRoots, build.getTestOutputDirectory());
        described.test.classpath.addAll(classpaths.forTests(surefire.goal()));
        described.testRun = surefire.describe();
        if (surefire.skipsTests() && !testRoots.isEmpty()) {
            modulesWithSkippedTests.add(described.name);
        }
        return described;
    }

    /** Where the build made no classes there is nothing to work on, and the engine must not compile in its place. */
    private static Request.SourceSet sourceSet(Javac javac, List<String> roots, String classes) {
        Request.SourceSet set = new Request.SourceSet();
        if (new File(classes).isDirectory()) {
            set.roots.addAll(roots);
            set.classes = classes;
        }
        set.encoding = javac.encoding();
        set.compilerArguments.addAll(javac.arguments());
        return set;
    }

    private static List<String> handWritten(MavenProject module, List<String> roots) {
        Path generated = Paths.get(module.getBuild().getDirectory()).normalize();
        return roots.stream().map(root -> module.getBasedir().toPath().resolve(root).normalize())
                .filter(root -> root.toFile().isDirectory() && !root.startsWith(generated))
                .map(Path::toString).distinct().collect(Collectors.toList());
    }

    private List<Goal> executions(MavenSession view, String pluginKey, String goal) {
        MavenProject module = view.getCurrentProject();
        Plugin plugin = module.getPlugin(pluginKey);
        try {
            MojoDescriptor descriptor = plugins.getMojoDescriptor(plugin, goal, module.getRemotePluginRepositories(),
                    session.getRepositorySession());
            return Goal.executions(plugin, descriptor, new PluginParameterExpressionEvaluator(view, execution));
        } catch (MojoNotFoundException | PluginResolutionException | PluginDescriptorParsingException
                | InvalidPluginDescriptorException failure) {
            throw new UnusableBuild("cannot read the settings of " + plugin.getId(), failure);
        }
    }
}
