package dev.ginrs.maven;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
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
    private static final String FAILSAFE = "org.apache.maven.plugins:maven-failsafe-plugin";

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

    Request.Project describe(Map<MavenProject, Lifecycle> modules) throws MojoFailureException {
        // With -pl, the top-level project is merely the first selected one.
        MavenProject top = session.getAllProjects().stream().filter(MavenProject::isExecutionRoot).findFirst()
                .orElse(session.getTopLevelProject());
        Request.Project project = new Request.Project();
        project.root = root(top).toString();
        project.buildDirectory = top.getBuild().getDirectory();
        project.build = new NestedMaven(session, execution, project).testing();
        for (MavenProject module : modules.keySet()) {
            try {
                if (module.getPlugin(COMPILER) != null && module.getPlugin(SUREFIRE) != null
                        && !"pom".equals(module.getPackaging())) {
                    project.modules.addAll(describe(module, modules.get(module), project.build));
                }
            } catch (UnusableBuild failure) {
                throw new MojoFailureException(module.getArtifactId() + ": " + failure.getMessage(), failure);
            }
        }
        if (modules.keySet().stream().anyMatch(Remainder::restsOnTests)) {
            project.build.choosing.clear();
        }
        // gin runs tests on the class path, so only Surefire shows what the module path does to them.
        if (project.build.choosing.isEmpty() || project.modules.stream().anyMatch(it -> it.testRun.modulePath)) {
            project.build.sparing.clear();
        }
        if (project.modules.isEmpty()) {
            throw new MojoFailureException("no selected module has Java sources. Run the goal at the root of the "
                    + "build, or select other modules with -pl.");
        }
        if (!modulesWithSkippedTests.isEmpty()) {
            String skipped = "the build skips the tests of " + String.join(", ", modulesWithSkippedTests);
            if (project.modules.stream().allMatch(module ->
                    module.test.classes == null && module.testRun.scanned.isEmpty()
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

    /** One description for each execution of Surefire. The main code belongs to the first. */
    private List<Request.Module> describe(MavenProject module, Lifecycle lifecycle, Request.Build build) {
        MavenSession view = session.clone();
        view.setCurrentProject(module);
        Goal compile = Javac.decisive(executions(view, COMPILER, "compile"));
        Jdk compilerJdk = new Jdk(compile, toolchains, view);
        Javac main = new Javac(compile, module, compilerJdk, repositories);
        Goal testCompile = Javac.decisive(executions(view, COMPILER, "testCompile"));
        Javac test = new Javac(testCompile, module, compilerJdk, repositories);
        main.otherCompiler().ifPresent(compiler -> log.warn(module.getArtifactId() + " compiles with `" + compiler
                + "`; gin compiles variants with javac, and without `compilerArgs`."));
        Classpaths classpaths = new Classpaths(module, session.getProjects(), repositories);

        List<Goal> executions = executions(view, SUREFIRE, "test");
        List<Goal> followed = Surefire.running(executions);
        Remainder remainder = new Remainder(module, build);
        remainder.addSteps(lifecycle.unknownSteps(main.arguments().contains("--release")));
        remainder.addFormatters();
        followed.forEach(remainder::addSurefire);
        executions.stream().filter(each -> !followed.contains(each)).forEach(remainder::addLater);
        if (module.getPlugin(FAILSAFE) != null && module.getPlugin(FAILSAFE).getExecutions().stream()
                .anyMatch(each -> each.getGoals().contains("integration-test") && Goal.isBound(each))) {
            executions(view, FAILSAFE, "integration-test").forEach(remainder::addLater);
        }

        List<Request.Module> all = new ArrayList<>();
        for (Goal execution : followed) {
            Surefire surefire = new Surefire(execution, view, log);
            Jdk jdk = new Jdk(execution, toolchains, view);
            Request.Module described = new Request.Module();
            described.buildDirectory = module.getBuild().getDirectory();
            described.java = jdk.java().getPath();
            described.compilerJava = compilerJdk.java().equals(jdk.java()) ? null : compilerJdk.java().getPath();
            described.test = sourceSet(test, module, module.getTestCompileSourceRoots(), surefire.testClasses());
            if (all.isEmpty()) {
                described.name = module.getArtifactId();
                String classes = module.getBuild().getOutputDirectory();
                described.main = sourceSet(main, module, module.getCompileSourceRoots(), classes);
                described.main.classpath.addAll(classpaths.forCompiling());
                if (Analyzers.areNeededBy(this.execution, session)) {
                    described.analyzers.putAll(new Analyzers(view, this.execution, plugins, log).describe());
                }
            } else {
                described.name = module.getArtifactId() + " (" + execution.id() + ")";
                described.main = new Request.SourceSet();
                Optional.ofNullable(all.get(0).main.classes).ifPresent(described.test.classpath::add);
            }
            described.test.classpath.addAll(classpaths.forTests(execution));
            described.testRun = surefire.describe(jdk);
            described.testRun.scanned.addAll(classpaths.scannedBy(execution));
            if (Surefire.skipsTests(execution) && !handWritten(module, module.getTestCompileSourceRoots()).isEmpty()) {
                modulesWithSkippedTests.add(described.name);
            }
            all.add(described);
        }
        // Generated code and other languages count too, since their tests and their calls reach the Java sources.
        all.removeIf(each -> each.main.classes == null && each.test.classes == null && each.testRun.scanned.isEmpty()
                && !modulesWithSkippedTests.contains(each.name));
        return all;
    }

    /** Where the build made no classes there is nothing to work on, and the engine must not compile in its place. */
    private static Request.SourceSet sourceSet(Javac javac, MavenProject module, List<String> roots, String classes) {
        Request.SourceSet set = new Request.SourceSet();
        if (new File(classes).isDirectory()) {
            set.roots.addAll(handWritten(module, javac.roots(roots)));
            set.roots.forEach(root -> set.excluded.addAll(javac.excluded(root)));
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
