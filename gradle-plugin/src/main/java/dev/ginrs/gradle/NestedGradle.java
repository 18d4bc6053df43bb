package dev.ginrs.gradle;

import dev.ginrs.bridge.NestedBuild;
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
        start.getInitScripts().forEach(script -> Collections.addAll(settings, "--init-script", script.getPath()));
        start.getProjectProperties().forEach((name, value) -> settings.add("-P" + name + "=" + value));
        start.getSystemPropertiesArgs().forEach((name, value) -> settings.add("-D" + name + "=" + value));
    }

    /** The command without its tasks, for the build in {@code directory}. Files go to {@code scratch}. */
    NestedBuild command(File directory, File answer, File scratch) throws IOException {
        NestedBuild build = new NestedBuild();
        build.program = program;
        build.environment.putAll(System.getenv());
        build.environment.put("JAVA_HOME", System.getProperty("java.home"));
        build.arguments.addAll(settings);
        Collections.addAll(build.arguments, "--project-dir", directory.getPath(), "-P" + ANSWER + "=" + answer);
        Collections.addAll(build.arguments, "--init-script", writeInitScript(scratch).toString());
        return build;
    }

    /** An older checkout may not mention the plugin. */
    private static Path writeInitScript(File scratch) throws IOException {
        URL jar = GinInitPlugin.class.getProtectionDomain().getCodeSource().getLocation();
        String script = "initscript { dependencies { classpath files(new URI('" + jar.toString().replace("'", "%27")
                + "')) } }\napply plugin: " + GinInitPlugin.class.getName() + "\n";
        return Files.write(scratch.toPath().resolve("nested.init.gradle"), script.getBytes(StandardCharsets.UTF_8));
    }
}
