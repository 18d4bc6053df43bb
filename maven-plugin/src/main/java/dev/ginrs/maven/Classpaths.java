package dev.ginrs.maven;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.SelectorUtils;

/** A module's libraries, and the classes of the other modules that it needs. */
final class Classpaths {
    private final MavenProject module;
    private final List<MavenProject> reactor;
    private final Repositories repositories;

    Classpaths(MavenProject module, List<MavenProject> reactor, Repositories repositories) {
        this.module = module;
        this.reactor = reactor;
        this.repositories = repositories;
    }

    List<String> forCompiling() {
        return entries(new ScopeArtifactFilter(Artifact.SCOPE_COMPILE)::include);
    }

    List<String> forTests(Goal surefire) {
        ScopeArtifactFilter excludedScope =
                new ScopeArtifactFilter(surefire.text("classpathDependencyScopeExclude").orElse("none"));
        Predicate<Artifact> excluded = matching(surefire.list("classpathDependencyExcludes"));
        List<String> additional = surefire.list("additionalClasspathElements").stream()
                .flatMap(element -> Goal.splitAtCommas(element).stream())
                .map(element -> module.getBasedir().toPath().resolve(element).normalize().toString())
                .collect(Collectors.toList());
        return Stream.of(entries(excluded.or(excludedScope::include).negate()), additional,
                        repositories.classpath(surefire, "additionalClasspathDependencies", module),
                        new Providers(surefire, module).engines(repositories))
                .flatMap(List::stream).filter(entry -> new File(entry).exists()).distinct()
                .collect(Collectors.toList());
    }

    List<String> scannedBy(Goal surefire) {
        return entries(matching(surefire.list("dependenciesToScan")));
    }

    /** A pattern is {@code group[:name[:type[:classifier][:version]]]}, with wildcards. */
    private static Predicate<Artifact> matching(List<String> patterns) {
        return artifact -> patterns.stream().map(pattern -> pattern.split(":")).anyMatch(parts ->
                begins(parts, artifact.getGroupId(), artifact.getArtifactId(), artifact.getType(),
                        artifact.getBaseVersion())
                || begins(parts, artifact.getGroupId(), artifact.getArtifactId(), artifact.getType(),
                        Objects.toString(artifact.getClassifier(), ""), artifact.getBaseVersion()));
    }

    private static boolean begins(String[] pattern, String... id) {
        return pattern.length <= id.length && IntStream.range(0, pattern.length)
                .allMatch(at -> pattern[at].isEmpty() || SelectorUtils.match(pattern[at], id[at]));
    }

    private List<String> entries(Predicate<Artifact> wanted) {
        return module.getArtifacts().stream().filter(artifact -> artifact.getArtifactHandler().isAddedToClasspath())
                .filter(wanted).map(this::location).filter(file -> file != null && file.exists())
                .map(File::getAbsolutePath).collect(Collectors.toList());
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
