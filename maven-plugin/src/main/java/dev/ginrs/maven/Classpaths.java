package dev.ginrs.maven;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.SelectorUtils;

/** A module's libraries, and the classes of the other modules that it needs. */
final class Classpaths {
    private final MavenProject module;
    private final List<MavenProject> reactor;

    Classpaths(MavenProject module, List<MavenProject> reactor) {
        this.module = module;
        this.reactor = reactor;
    }

    List<String> forCompiling() {
        return entries(new ScopeArtifactFilter(Artifact.SCOPE_COMPILE)::include).collect(Collectors.toList());
    }

    List<String> forTests(Goal surefire) {
        ScopeArtifactFilter excludedScope =
                new ScopeArtifactFilter(surefire.text("classpathDependencyScopeExclude").orElse("none"));
        List<String> excluded = surefire.list("classpathDependencyExcludes");
        Stream<String> dependencies = entries(artifact -> !excludedScope.include(artifact)
                && excluded.stream().noneMatch(pattern -> matches(pattern, artifact)));
        Stream<String> additional = surefire.list("additionalClasspathElements").stream()
                .flatMap(element -> Goal.splitAtCommas(element).stream())
                .map(element -> module.getBasedir().toPath().resolve(element).toString());
        return Stream.concat(dependencies, additional).filter(entry -> new File(entry).exists())
                .collect(Collectors.toList());
    }

    private static boolean matches(String pattern, Artifact artifact) {
        return Stream.of(artifact.getGroupId() + ":" + artifact.getArtifactId(), artifact.getDependencyConflictId(),
                artifact.getId()).anyMatch(id -> SelectorUtils.match(pattern, id));
    }

    private Stream<String> entries(Predicate<Artifact> wanted) {
        return module.getArtifacts().stream().filter(artifact -> artifact.getArtifactHandler().isAddedToClasspath())
                .filter(wanted).map(this::location).filter(file -> file != null && file.exists())
                .map(File::getAbsolutePath);
    }

    /** A selected module counts by its class folder even when it has been packaged: variants replace classes there. */
    private File location(Artifact artifact) {
        for (MavenProject other : reactor) {
            if (Arrays.asList(other.getGroupId(), other.getArtifactId(), other.getVersion()).equals(
                    Arrays.asList(artifact.getGroupId(), artifact.getArtifactId(), artifact.getBaseVersion()))) {
                if (!artifact.hasClassifier()) {
                    return new File(other.getBuild().getOutputDirectory());
                }
                if ("tests".equals(artifact.getClassifier())) {
                    return new File(other.getBuild().getTestOutputDirectory());
                }
            }
        }
        return artifact.getFile();
    }
}
