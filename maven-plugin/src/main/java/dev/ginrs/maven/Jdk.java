package dev.ginrs.maven;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.util.Os;

/** The JDK that Surefire would run a module's tests on. */
final class Jdk {
    private static final String JAVA = Os.isFamily(Os.FAMILY_WINDOWS) ? "bin/java.exe" : "bin/java";

    private final File home;

    Jdk(Goal surefire, ToolchainManager toolchains, MavenSession session) {
        Optional<File> named = surefire.file("jvm").filter(File::exists);
        File chosen = named.orElseGet(() -> toolchain(surefire, toolchains, session)
                .map(toolchain -> toolchain.findTool("java")).map(File::new)
                .orElse(new File(System.getProperty("java.home"))));
        try {
            File real = chosen.getCanonicalFile();
            File runtime = real.isFile() ? real.getParentFile().getParentFile() : real;
            // JDK 8 keeps its runtime in a subfolder, away from the compiler.
            boolean isInJdk = runtime.getName().equals("jre") && new File(runtime.getParentFile(), JAVA).isFile();
            home = isInJdk ? runtime.getParentFile() : runtime;
        } catch (IOException failure) {
            throw new UnusableBuild("cannot find " + chosen, failure);
        }
    }

    private static Optional<Toolchain> toolchain(Goal surefire, ToolchainManager toolchains, MavenSession session) {
        Map<String, String> requirements = surefire.map("jdkToolchain");
        if (requirements.isEmpty()) {
            return Optional.ofNullable(toolchains.getToolchainFromBuildContext("jdk", session));
        }
        return Optional.of(toolchains.getToolchains(session, "jdk", requirements).stream().findFirst().orElseThrow(
                () -> new UnusableBuild("Surefire asks for the JDK " + requirements + ". Add it to toolchains.xml.")));
    }

    File java() {
        return new File(home, JAVA);
    }

    boolean isJava8() {
        return new File(home, "lib/tools.jar").isFile();
    }
}
