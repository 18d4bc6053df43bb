package dev.ginrs.maven;

import java.io.File;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.DependencyRequest;

/** Fetches jars as the build would: from its repositories, through its mirrors, and not at all when offline. */
final class Repositories {
    private final RepositorySystem system;
    private final MavenSession session;
    private final List<RemoteRepository> remotes;

    Repositories(RepositorySystem system, MavenSession session) {
        this.system = system;
        this.session = session;
        this.remotes = session.getProjects().stream()
                .flatMap(project -> project.getRemoteProjectRepositories().stream())
                .distinct().collect(Collectors.toList());
    }

    File jar(String coordinates) throws RepositoryException {
        ArtifactRequest request = new ArtifactRequest(new DefaultArtifact(coordinates), remotes, null);
        return system.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
    }

    /** The jars of {@code dependencies} and of all that they need. */
    List<String> classpath(List<Dependency> dependencies) throws RepositoryException {
        DependencyRequest request = new DependencyRequest(new CollectRequest(dependencies, null, remotes), null);
        return system.resolveDependencies(session.getRepositorySession(), request).getArtifactResults().stream()
                .map(result -> result.getArtifact().getFile().getAbsolutePath()).collect(Collectors.toList());
    }
}
