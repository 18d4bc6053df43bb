package dev.ginrs.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.descriptor.Parameter;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluator;
import org.codehaus.plexus.configuration.PlexusConfiguration;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * The parameters that one execution of another plugin's goal would get. Their properties and defaults come from that
 * plugin's own descriptor, so they are those of the version that the build uses.
 */
final class Goal {
    private static final List<String> AFTER_TESTS = Arrays.asList("prepare-package", "package", "pre-integration-test",
            "integration-test", "post-integration-test", "verify", "install", "deploy");

    private final Plugin plugin;
    private final PluginExecution execution;
    private final MojoDescriptor descriptor;
    private final Xpp3Dom configuration;
    private final ExpressionEvaluator evaluator;

    private Goal(Plugin plugin, PluginExecution execution, MojoDescriptor descriptor, ExpressionEvaluator evaluator) {
        Object configured = execution.getConfiguration();
        this.plugin = plugin;
        this.execution = execution;
        this.descriptor = descriptor;
        this.configuration = configured == null ? new Xpp3Dom("configuration") : (Xpp3Dom) configured;
        this.evaluator = evaluator;
    }

    /** The goal's executions that are bound to a phase, the default one first; with none, the plugin's settings. */
    static List<Goal> executions(Plugin plugin, MojoDescriptor descriptor, ExpressionEvaluator evaluator) {
        String goal = descriptor.getGoal();
        List<Goal> executions = plugin.getExecutions().stream()
                .filter(execution -> execution.getGoals().contains(goal) && isBound(execution))
                .sorted(Comparator.comparing(execution -> !execution.getId().equals("default-" + goal)))
                .map(execution -> new Goal(plugin, execution, descriptor, evaluator))
                .collect(Collectors.toList());
        if (executions.isEmpty()) {
            PluginExecution unbound = new PluginExecution();
            unbound.setConfiguration(plugin.getConfiguration());
            executions.add(new Goal(plugin, unbound, descriptor, evaluator));
        }
        return executions;
    }

    static boolean isBound(PluginExecution execution) {
        return !Arrays.asList("none", "never", "").contains(execution.getPhase());
    }

    String id() {
        return execution.getId();
    }

    Plugin plugin() {
        return plugin;
    }

    /** Whether {@code mvn test} gets as far as this execution. */
    boolean isReachedByTest() {
        return !AFTER_TESTS.contains(execution.getPhase());
    }

    boolean isOlderThan(String version) {
        String own = descriptor.getPluginDescriptor().getVersion();
        return new ComparableVersion(own).compareTo(new ComparableVersion(version)) < 0;
    }

    /** The first of these parameters that has a value. */
    Optional<String> text(String... names) {
        return Stream.of(names).map(this::value).filter(value -> value != null && !value.isEmpty()).findFirst();
    }

    boolean isOn(String name) {
        return Boolean.parseBoolean(value(name));
    }

    Optional<File> file(String name) {
        return text(name).map(this::locate);
    }

    List<String> paths(String name) {
        return list(name).stream().map(path -> locate(path).getPath()).collect(Collectors.toList());
    }

    private File locate(String path) {
        return evaluator.alignToBaseDirectory(new File(path)).toPath().normalize().toFile();
    }

    /** A list written as elements, or as text with commas. */
    List<String> list(String name) {
        if (elements(name).isEmpty()) {
            return splitAtCommas(text(name).orElse(""));
        }
        return elements(name).stream().map(this::valueOf).filter(value -> !value.isEmpty())
                .collect(Collectors.toList());
    }

    /** A map written as {@code <key>value</key>}, or as properties with a name and a value. */
    Map<String, String> map(String name) {
        Map<String, String> map = new LinkedHashMap<>();
        for (Xpp3Dom entry : elements(name)) {
            if (entry.getChild("name") == null) {
                map.put(entry.getName(), valueOf(entry));
            } else {
                map.put(valueOf(entry.getChild("name")), valueOf(entry.getChild("value")));
            }
        }
        return map;
    }

    List<Xpp3Dom> elements(String name) {
        Xpp3Dom parameter = takes(name) ? configuration.getChild(name) : null;
        return parameter == null ? Collections.emptyList() : Arrays.asList(parameter.getChildren());
    }

    /** An element's text with its expressions evaluated; empty when there is none. */
    String valueOf(Xpp3Dom element) {
        return element == null ? "" : Objects.toString(evaluate(element.getValue()), "");
    }

    boolean takes(String name) {
        return descriptor.getParameterMap().containsKey(name);
    }

    static List<String> splitAtCommas(String text) {
        return Stream.of(text.split(",")).map(String::trim).filter(part -> !part.isEmpty())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private String value(String name) {
        if (!takes(name)) {
            return null;
        }
        Xpp3Dom configured = configuration.getChild(name);
        PlexusConfiguration declared = descriptor.getMojoConfiguration().getChild(name);
        boolean isConfigured = configured != null && configured.getValue() != null && !configured.getValue().isEmpty();
        // A plugin for Maven 4 has no such configuration, and keeps both with the parameter.
        Parameter parameter = descriptor.getParameterMap().get(name);
        String value = evaluate(isConfigured ? configured.getValue() : declared.getValue(parameter.getExpression()));
        return value != null ? value : evaluate(declared.getAttribute("default-value", parameter.getDefaultValue()));
    }

    private String evaluate(String expression) {
        try {
            Object value = evaluator.evaluate(expression);
            return value == null ? null : value.toString().trim();
        } catch (ExpressionEvaluationException failure) {
            throw new UnusableBuild("cannot evaluate `" + expression + "` for " + descriptor.getId(), failure);
        }
    }
}
