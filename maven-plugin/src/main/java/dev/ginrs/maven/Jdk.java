package dev.ginrs.maven;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.util.Os;

/** The JDK that an execution of Surefire or of the compiler would use. */
final class Jdk {
    private static final String JAVA = Os.isFamily(Os.FAMILY_WINDOWS) ? "bin/java.exe" : "bin/java";

    private final File home;

    Jdk(Goal goal, ToolchainManager toolchains, MavenSession session) {
        // Surefire names `java`, and a compiler that forks names `javac`.
        Optional<File> named = goal.file(goal.isOn("fork") ? "executable" : "jvm").filter(File::exists);
        File chosen = named.orElseGet(() -> toolchain(goal, toolchains, session)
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

    private static Optional<Toolchain> toolchain(Goal goal, ToolchainManager toolchains, MavenSession session) {
        Map<String, String> requirements = goal.map("jdkToolchain");
        if (!requirements.isEmpty()) {
            Optional<Toolchain> found = toolchains.getToolchains(session, "jdk", requirements).stream().findFirst();
            if (found.isPresent()) {
                return found;
            }
            // The compiler goes on without.
            if (goal.takes("jvm")) {
                throw new UnusableBuild("Surefire asks for the JDK " + requirements + ". Add it to toolchains.xml.");
            }
        }
        return Optional.ofNullable(toolchains.getToolchainFromBuildContext("jdk", session));
    }

    File java() {
        return new File(home, JAVA);
    }

    boolean isJava8() {
        return new File(home, "lib/tools.jar").isFile() || new File(home, "lib/rt.jar").isFile();
    }
}
