package dev.ginrs.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.ArtifactType;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Fetches jars as the build would: from its repositories, through its mirrors, and not at all when offline. */
final class Repositories {
    private static final String SCOPE = "runtime";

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

    /** Says whether the command has started this build only to ask for a tool's class path, and if so writes that. */
    boolean answerCommand() throws MojoFailureException {
        String tool = session.getUserProperties().getProperty("ginrs.tool");
        if (tool != null) {
            try {
                Files.write(Paths.get(session.getUserProperties().getProperty("ginrs.classpath")),
                        toolClasspath(Arrays.asList(tool.split(","))));
            } catch (RepositoryException | IOException failure) {
                throw new MojoFailureException(failure.getMessage(), failure);
            }
        }
        return tool != null;
    }

    /** A tool may come from where the build's plugins do. */
    List<String> toolClasspath(List<String> coordinates) throws RepositoryException {
        List<Dependency> jars = coordinates.stream().map(each -> new Dependency(new DefaultArtifact(each), SCOPE))
                .collect(Collectors.toList());
        List<RemoteRepository> all =
                Stream.concat(session.getCurrentProject().getRemotePluginRepositories().stream(), remotes.stream())
                        .distinct().collect(Collectors.toList());
        DependencyRequest request = new DependencyRequest(new CollectRequest(jars, null, all), null);
        // A tool's POMs may name repositories that the build does not.
        DefaultRepositorySystemSession confined = new DefaultRepositorySystemSession(session.getRepositorySession());
        confined.setIgnoreArtifactDescriptorRepositories(true);
        return paths(system.resolveDependencies(confined, request)
                .getArtifactResults().stream().map(ArtifactResult::getArtifact));
    }

    /** The jars of the dependencies that a goal's parameter lists, and of all that they need. */
    List<String> classpath(Goal goal, String parameter, MavenProject module) {
        if (goal.elements(parameter).isEmpty()) {
            return Collections.emptyList();
        }
        List<Dependency> managed = module.getDependencyManagement() == null ? Collections.emptyList()
                : module.getDependencyManagement().getDependencies().stream()
                        .map(each -> RepositoryUtils.toDependency(
                                each, session.getRepositorySession().getArtifactTypeRegistry()))
                        .collect(Collectors.toList());
        Stream<Dependency> listed = goal.elements(parameter).stream().map(each -> dependency(goal, each, managed));
        return paths(resolve(listed, goal.isOn(parameter + "UseDepMgmt") ? managed : null, parameter));
    }

    /** The same for Maven 4's dependencies of a type such as {@code processor}. */
    List<String> processors(MavenProject module) {
        List<Artifact> jars = module.getDependencies().stream().filter(each -> each.getType().endsWith("processor"))
                .map(each -> new DefaultArtifact(
                        each.getGroupId(), each.getArtifactId(), each.getClassifier(), "jar", each.getVersion()))
                .collect(Collectors.toList());
        return jars.isEmpty() ? Collections.emptyList()
                : paths(resolve(jars.stream().map(jar -> new Dependency(jar, SCOPE)), null, "processors"));
    }

    /** The same for some jars, less any library that is {@code present} by group and name. */
    List<String> classpathBeside(Collection<String> present, List<? extends Artifact> jars) {
        return paths(resolve(jars.stream().map(jar -> new Dependency(jar, SCOPE)), null, "test engines")
                .filter(jar -> !present.contains(jar.getGroupId() + ":" + jar.getArtifactId())));
    }

    private Dependency dependency(Goal goal, Xpp3Dom element, List<Dependency> managed) {
        String group = goal.valueOf(element.getChild("groupId"));
        String name = goal.valueOf(element.getChild("artifactId"));
        String version = goal.valueOf(element.getChild("version"));
        if (version.isEmpty()) {
            version = managed.stream().map(Dependency::getArtifact)
                    .filter(each -> each.getGroupId().equals(group) && each.getArtifactId().equals(name))
                    .map(Artifact::getVersion).findFirst().orElse("");
        }
        List<Exclusion> exclusions = Stream.of(element.getChildren("exclusions"))
                .flatMap(list -> Stream.of(list.getChildren()))
                .map(exclusion -> new Exclusion(goal.valueOf(exclusion.getChild("groupId")),
                        goal.valueOf(exclusion.getChild("artifactId")), "*", "*"))
                .collect(Collectors.toList());
        String typeName = goal.valueOf(element.getChild("type"));
        ArtifactType type =
                session.getRepositorySession().getArtifactTypeRegistry().get(typeName.isEmpty() ? "jar" : typeName);
        String classifier = goal.valueOf(element.getChild("classifier"));
        Artifact jar = new DefaultArtifact(
                group, name, classifier.isEmpty() ? null : classifier, type == null ? "jar" : null, version, type);
        return new Dependency(jar, SCOPE, false, exclusions);
    }

    private Stream<Artifact> resolve(Stream<Dependency> dependencies, List<Dependency> managed, String subject) {
        CollectRequest graph = new CollectRequest(dependencies.collect(Collectors.toList()), managed, remotes);
        try {
            return system.resolveDependencies(session.getRepositorySession(), new DependencyRequest(graph, null))
                    .getArtifactResults().stream().map(ArtifactResult::getArtifact);
        } catch (RepositoryException failure) {
            throw new UnusableBuild("cannot resolve the " + subject, failure);
        }
    }

    private static List<String> paths(Stream<Artifact> artifacts) {
        return artifacts.filter(each -> !each.getExtension().equals("pom"))
                .map(each -> each.getFile().getAbsolutePath()).collect(Collectors.toList());
    }
}
