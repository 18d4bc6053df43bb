package dev.ginrs.maven;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Dependency;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.artifact.DefaultArtifact;

/** Which framework Surefire would use, and which engines it would add, where the class path alone does not say. */
final class Providers {
    private static final String JUNIT_4 = "junit:junit";
    private static final String VINTAGE = "org.junit.vintage:junit-vintage-engine";
    private static final String PLATFORM = "org.junit.platform:junit-platform-commons";
    private static final String TESTNG = "org.testng:testng";
    private static final String TESTNG_ENGINE = "org.junit.support:testng-engine";

    private final Goal surefire;
    private final Map<String, Artifact> libraries;

    Providers(Goal surefire, MavenProject module) {
        this.surefire = surefire;
        this.libraries = module.getArtifactMap();
    }

    /** Null leaves it to the class path. */
    String framework() {
        List<String> forced = forced();
        if (forced.size() > 1) {
            return null;
        }
        // The order of preference changed in 3.0.0-M5.
        boolean isOld = surefire.isOlderThan("3.0.0-M5");
        boolean usesPlatform = isOld ? !surefire.isOlderThan("2.22") && !has(TESTNG)
                : !has("org.junit.platform:junit-platform-runner") || isUnified();
        String chosen = !forced.isEmpty() ? forced.get(0)
                : usesPlatform ? null : has(TESTNG) ? "testng" : has(JUNIT_4) ? "junit4" : null;
        // TestNG's provider hands it JUnit 4's tests too.
        return "testng".equals(chosen) && !"false".equals(surefire.map("properties").get("junit"))
                ? "testng+junit4" : chosen;
    }

    /** Whether there are several providers, a foreign one, or the one that also runs classes without a framework. */
    boolean runsOtherTests() {
        boolean isForeign = surefire.plugin().getDependencies().stream()
                .anyMatch(each -> frameworkOf(each).isEmpty() && each.getArtifactId().contains("provider")
                        || each.getArtifactId().equals("surefire-junit3"));
        boolean hasFramework = has(TESTNG) || has(PLATFORM) || has("junit:junit-dep")
                || has(JUNIT_4) && !libraries.get(JUNIT_4).getBaseVersion().startsWith("3.");
        return forced().size() > 1 || isForeign || !hasFramework;
    }

    private List<String> forced() {
        return surefire.plugin().getDependencies().stream().map(Providers::frameworkOf)
                .filter(framework -> !framework.isEmpty()).distinct().collect(Collectors.toList());
    }

    /** From 3.6 on, Surefire runs every framework on the JUnit Platform, and adds the engines for that. */
    private boolean isUnified() {
        return !surefire.isOlderThan("3.6.0-M1");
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
        boolean addsVintage = isUnified() ? !"false".equals(surefire.map("properties").get("junit"))
                : engines.isEmpty() && framework() == null && !surefire.isOlderThan("3.0.0-M5")
                        && has("org.junit.jupiter:junit-jupiter-api") && !has("org.junit.jupiter:junit-jupiter-engine");
        if (addsVintage && has(PLATFORM) && has(JUNIT_4) && !has(VINTAGE) && !isAmong(VINTAGE, engines)) {
            // The platform's 1.x goes with Jupiter's 5.x.
            String version = libraries.get(PLATFORM).getBaseVersion().replaceFirst("^1\\.", "5.");
            engines.add(new DefaultArtifact(VINTAGE + ":" + version));
        }
        if (isUnified() && has(PLATFORM) && has(TESTNG) && !has(TESTNG_ENGINE) && !isAmong(TESTNG_ENGINE, engines)) {
            engines.add(new DefaultArtifact(TESTNG_ENGINE + ":1.1.0"));
        }
        Set<String> present = new HashSet<>(libraries.keySet());
        if (has(PLATFORM)) {
            // The engine fetches it at the project's version, which an added engine's need not be.
            present.add("org.junit.platform:junit-platform-engine");
        }
        return engines.isEmpty() ? Collections.emptyList() : repositories.classpathBeside(present, engines);
    }

    private static boolean isAmong(String library, List<DefaultArtifact> jars) {
        return jars.stream().anyMatch(jar -> library.equals(jar.getGroupId() + ":" + jar.getArtifactId()));
    }

    private boolean has(String library) {
        return libraries.containsKey(library);
    }
}
