package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.gradle.api.Project;
import org.gradle.api.artifacts.ModuleVersionIdentifier;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.FileTree;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFrameworkOptions;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.gradle.process.CommandLineArgumentProvider;

/** How a Test task runs its tests. */
final class TestTask {
    /** Coverage would slow the workers, a debugger would wait for a client, and each worker has a temporary folder. */
    private static final Pattern UNWANTED = Pattern.compile(
            "(?i)-javaagent:[^=]*(jacoco|kover)[^/\\\\=]*(=.*)?|-agentlib:jdwp.*|-Djava\\.io\\.tmpdir=.*");
    private static final String PLATFORM = "org.junit.platform";

    private final Request.TestRun run = new Request.TestRun();
    private final String java;
    private final boolean enabled;
    private final boolean infersModulePath;
    private final FileCollection classpath;
    private final FileCollection classFolders;
    private final FileTree candidates;
    private final TestSelection selection;
    private final Arguments jvmArguments = new Arguments();
    /** Only what the build changes, with null for removed: a cached whole would go stale. */
    private final Map<String, String> environment = new HashMap<>();

    TestTask(Project project, Test task, SourceSet set) {
        java = task.getJavaLauncher().get().getExecutablePath().getAsFile().getPath();
        enabled = task.getEnabled();
        infersModulePath = task.getModularity().getInferModulePath().get();
        classFolders = task.getTestClassesDirs();
        candidates = task.getCandidateClassFiles();
        selection = new TestSelection(task.getFilter().getIncludePatterns(), task.getFilter().getExcludePatterns());
        run.workingDirectory = task.getWorkingDir().toPath().normalize().toString();
        run.jvmPerClass = task.getForkEvery() == 1;
        run.reports = task.getReports().getJunitXml().getOutputLocation().get().getAsFile().getPath();
        run.properties.put("org.gradle.test.worker", "1");
        readFramework(task.getOptions());
        readJvmArguments(task);
        readEnvironment(task);
        boolean needsLauncher = task.getOptions() instanceof JUnitPlatformOptions;
        classpath = needsLauncher ? task.getClasspath().plus(missingLauncher(project, set)) : task.getClasspath();
    }

    /** Needs the module's source sets first. */
    void addTo(Request.Module module) {
        module.java = java;
        module.testRun = run;
        module.test.classpath.clear();
        module.test.classpath.addAll(JavaProject.existing(classpath));
        for (String folder : JavaProject.existing(classFolders)) {
            if (!Assembly.outputs(module.test).contains(folder)) {
                run.scanned.add(folder);
            }
            run.modulePath |= infersModulePath && new File(folder, "module-info.class").isFile();
        }
        jvmArguments.get().stream().filter(argument -> !UNWANTED.matcher(argument).matches())
                .forEach(run.jvmArguments::add);
        run.environment.putAll(System.getenv());
        run.environment.putAll(environment);
        run.environment.values().removeIf(Objects::isNull);

        Set<String> classFiles = new TreeSet<>();
        if (enabled) {
            candidates.visit(file -> classFiles.add(file.getPath()));
        }
        selection.addTo(run, classFiles);
    }

    private void readFramework(TestFrameworkOptions framework) {
        if (framework instanceof JUnitPlatformOptions) {
            JUnitPlatformOptions options = (JUnitPlatformOptions) framework;
            choose("platform", options.getIncludeTags(), options.getExcludeTags());
            copy(options.getIncludeEngines(), run.engines);
            copy(options.getExcludeEngines(), run.excludedEngines);
        } else if (framework instanceof TestNGOptions) {
            TestNGOptions options = (TestNGOptions) framework;
            choose("testng", options.getIncludeGroups(), options.getExcludeGroups());
            copy(options.getSuiteXmlFiles(), run.suites);
        } else {
            JUnitOptions options = (JUnitOptions) framework;
            choose("junit4", options.getIncludeCategories(), options.getExcludeCategories());
        }
    }

    private void choose(String framework, Set<String> groups, Set<String> excludedGroups) {
        run.framework = framework;
        copy(groups, run.groups);
        copy(excludedGroups, run.excludedGroups);
    }

    private static void copy(Iterable<?> values, List<String> texts) {
        values.forEach(value -> texts.add(value.toString()));
    }

    /** Only the whole command line has the locale and the encoding, and it would ask the providers too soon. */
    private void readJvmArguments(Test task) {
        List<CommandLineArgumentProvider> providers = new ArrayList<>(task.getJvmArgumentProviders());
        task.getJvmArgumentProviders().clear();
        try {
            jvmArguments.add(task.getAllJvmArgs());
        } finally {
            task.getJvmArgumentProviders().addAll(providers);
        }
        providers.stream().filter(provider -> !provider.getClass().getName().startsWith("org.gradle.testing.jacoco."))
                .forEach(jvmArguments::add);
    }

    private void readEnvironment(Test task) {
        // System.getenv() would make every variable an input of the configuration cache.
        Map<String, String> inherited = new ProcessBuilder().environment();
        inherited.keySet().forEach(name -> environment.put(name, null));
        task.getEnvironment().forEach((name, value) -> environment.put(name, String.valueOf(value)));
        inherited.forEach(environment::remove);
    }

    /** Gradle 8 supplies a launcher of its own where the project has none. */
    private static FileCollection missingLauncher(Project project, SourceSet set) {
        Map<String, String> versions = new HashMap<>();
        project.getConfigurations().getByName(set.getRuntimeClasspathConfigurationName()).getIncoming()
                .getResolutionResult().allComponents(component -> {
                    ModuleVersionIdentifier module = component.getModuleVersion();
                    if (module != null && module.getGroup().equals(PLATFORM)) {
                        versions.put(module.getName(), module.getVersion());
                    }
                });
        String version = versions.get("junit-platform-engine");
        if (version == null || versions.containsKey("junit-platform-launcher")) {
            return project.files();
        }
        return ResolveTask.jar(project, PLATFORM + ":junit-platform-launcher:" + version).getIncoming()
                .artifactView(view -> view.lenient(true)).getFiles();
    }
}
