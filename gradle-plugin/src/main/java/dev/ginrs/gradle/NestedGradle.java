package dev.ginrs.gradle;

import dev.ginrs.bridge.NestedBuild;
import dev.ginrs.bridge.Request;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.gradle.StartParameter;
import org.gradle.api.invocation.Gradle;

/** A second run of this build's Gradle, with its JDK, home, init scripts and properties. */
final class NestedGradle {
    /** Names the file in which a nested build answers. */
    static final String ANSWER = "ginrs.answer";

    private final String program;
    private final List<String> settings = new ArrayList<>();

    NestedGradle(Gradle gradle) {
        StartParameter start = gradle.getStartParameter();
        String launcher = File.separatorChar == '\\' ? "bin/gradle.bat" : "bin/gradle";
        program = new File(gradle.getGradleHomeDir(), launcher).getPath();
        Collections.addAll(settings, "--quiet", "--no-daemon", "--no-configuration-cache");
        Collections.addAll(settings, "--gradle-user-home", gradle.getGradleUserHomeDir().getPath());
        if (start.isOffline()) {
            settings.add("--offline");
        }
        start.getInitScripts()
                .forEach(script -> Collections.addAll(settings, "--init-script", script.getAbsolutePath()));
        start.getProjectProperties().forEach((name, value) -> settings.add("-P" + name + "=" + value));
        start.getSystemPropertiesArgs().forEach((name, value) -> settings.add("-D" + name + "=" + value));
    }

    /** The command without its tasks, for the build in {@code directory}. Files go to {@code scratch}. */
    NestedBuild command(File directory, File answer, File scratch) throws IOException {
        NestedBuild build = new NestedBuild();
        start(build);
        Collections.addAll(build.arguments, "--project-dir", directory.getPath(), "-P" + ANSWER + "=" + answer);
        Collections.addAll(build.arguments, "--init-script", writeInitScript(scratch).toString());
        return build;
    }

    /** Runs the tests of the covered projects, and of the whole build if another project depends on one of them. */
    Request.Build testing(Selection selection, List<Part> covered, Path root) {
        Request.Build build = new Request.Build();
        start(build);
        build.arguments.removeIf(argument -> argument.matches("(?s)-[DP]gin(rs)?\\..*"));
        Collections.addAll(build.arguments, "--project-dir", "./" + root.relativize(selection.rootDirectory.toPath()));
        build.lenient.add("--continue");
        for (String path : selection.dependents) {
            build.neededBecause.add(path + " is not selected, and depends on a project that is");
        }
        if (!selection.dependents.isEmpty()) {
            build.arguments.add("test");
        }
        for (Part part : covered) {
            if (part.module != null) {
                build.arguments.add(Selection.taskPath(part.path, "test"));
            }
            build.arguments.addAll(part.remainder.tasks);
            build.neededBecause.addAll(part.remainder.neededBecause);
            part.remainder.externalTasks.forEach(path -> build.external.add("the tests of " + path));
            build.externalArguments.addAll(part.remainder.externalTasks);
        }
        return build;
    }

    private void start(NestedBuild build) {
        build.program = program;
        build.environment.putAll(System.getenv());
        build.environment.put("JAVA_HOME", System.getProperty("java.home"));
        build.arguments.addAll(settings);
    }

    /** An older checkout may not mention the plugin. */
    private static Path writeInitScript(File scratch) throws IOException {
        URL jar = GinInitPlugin.class.getProtectionDomain().getCodeSource().getLocation();
        String script = "initscript { dependencies { classpath files(new URI('" + jar.toString().replace("'", "%27")
                + "')) } }\napply plugin: " + GinInitPlugin.class.getName() + "\n";
        return Files.write(scratch.toPath().resolve("nested.init.gradle"), script.getBytes(StandardCharsets.UTF_8));
    }
}
