package dev.ginrs.maven;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Dependency;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.artifact.DefaultArtifact;

/** Which framework Surefire would use, and which engines it would add, where the class path alone does not say. */
final class Providers {
    private static final String JUNIT_4 = "junit:junit";
    private static final String VINTAGE = "org.junit.vintage:junit-vintage-engine";

    private final Goal surefire;
    private final Map<String, Artifact> libraries;

    Providers(Goal surefire, MavenProject module) {
        this.surefire = surefire;
        this.libraries = module.getArtifactMap();
    }

    /** Null leaves it to the class path. */
    String framework() {
        List<String> forced = surefire.plugin().getDependencies().stream().map(Providers::frameworkOf)
                .filter(framework -> !framework.isEmpty()).distinct().collect(Collectors.toList());
        if (!forced.isEmpty()) {
            return forced.size() == 1 ? forced.get(0) : null;
        }
        boolean usesPlatform = !surefire.isOlderThan("2.22")
                && (surefire.isOlderThan("3.0.0-M5") || !has("org.junit.platform:junit-platform-runner"));
        if (usesPlatform) {
            return null;
        }
        return has("org.testng:testng") ? "testng" : has(JUNIT_4) ? "junit4" : null;
    }

    private static String frameworkOf(Dependency provider) {
        switch (provider.getArtifactId()) {
            case "surefire-junit3":
            case "surefire-junit4":
            case "surefire-junit47":
                return "junit4";
            case "surefire-testng":
                return "testng";
            case "surefire-junit-platform":
            case "junit-platform-surefire-provider":
                return "platform";
            default:
                return "";
        }
    }

    /** Jars to follow the project's own. The engine finds a launcher and Jupiter's engine by itself. */
    List<String> engines(Repositories repositories) {
        List<DefaultArtifact> engines = new ArrayList<>();
        for (Dependency declared : surefire.plugin().getDependencies()) {
            if (declared.getArtifactId().endsWith("-engine")) {
                engines.add(new DefaultArtifact(
                        declared.getGroupId(), declared.getArtifactId(), "jar", declared.getVersion()));
            }
        }
        Artifact jupiter = libraries.get("org.junit.jupiter:junit-jupiter-api");
        if (engines.isEmpty() && framework() == null && !surefire.isOlderThan("3.0.0-M5") && jupiter != null
                && !has("org.junit.jupiter:junit-jupiter-engine") && has(JUNIT_4) && !has(VINTAGE)) {
            engines.add(new DefaultArtifact(VINTAGE + ":" + jupiter.getBaseVersion()));
        }
        return engines.isEmpty() ? Collections.emptyList() : repositories.classpathBeside(libraries.keySet(), engines);
    }

    private boolean has(String library) {
        return libraries.containsKey(library);
    }
}
