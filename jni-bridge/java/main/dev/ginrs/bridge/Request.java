package dev.ginrs.bridge;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A job, a build and options. The engine's {@code project.rs} says what each field means; paths are absolute. */
public final class Request {
    private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

    private final String job;
    private final Project project;
    private final Map<String, String> options;

    public Request(String job, Project project, Map<String, String> options) {
        this.job = job;
        this.project = project;
        this.options = options;
    }

    public String toJson() {
        return JSON.toJson(this);
    }

    public static final class Project {
        public String root;
        public String buildDirectory;
        public final List<Module> modules = new ArrayList<>();
        public Build build;

        public String toJson() {
            return JSON.toJson(this);
        }

        /** For logs: without the environment and the build's command, where secrets live. */
        @Override
        public String toString() {
            JsonObject project = JSON.toJsonTree(this).getAsJsonObject();
            project.remove("build");
            for (JsonElement module : project.getAsJsonArray("modules")) {
                module.getAsJsonObject().getAsJsonObject("testRun").remove("environment");
            }
            return JSON.toJson(project);
        }
    }

    public static final class Build extends NestedBuild {
        public final List<String> lenient = new ArrayList<>();
        public final List<String> sparing = new ArrayList<>();
        public final List<String> choosing = new ArrayList<>();
        public final List<String> formatting = new ArrayList<>();
        public final List<String> neededBecause = new ArrayList<>();
        public final List<String> external = new ArrayList<>();
        public final List<String> externalArguments = new ArrayList<>();
    }

    public static final class Module {
        public String name;
        public String buildDirectory;
        public String java;
        public String compilerJava;
        public SourceSet main;
        public SourceSet test;
        public TestRun testRun;
        public final Map<String, AnalyzerSettings> analyzers = new TreeMap<>();
    }

    public static final class AnalyzerSettings {
        public String version;
        public final List<String> rules = new ArrayList<>();
        public String exclusions;
        public final Map<String, String> properties = new TreeMap<>();
        public final List<String> libraries = new ArrayList<>();
    }

    public static final class SourceSet {
        public final List<String> roots = new ArrayList<>();
        public final List<String> excluded = new ArrayList<>();
        public String encoding;
        public final List<String> compilerArguments = new ArrayList<>();
        public final List<String> classpath = new ArrayList<>();
        public String classes;
        public final List<String> otherOutputs = new ArrayList<>();
    }

    public static final class TestRun {
        public final List<String> jvmArguments = new ArrayList<>();
        public final Map<String, String> properties = new TreeMap<>();
        public final Map<String, String> environment = new TreeMap<>();
        public String workingDirectory;
        public final List<String> includes = new ArrayList<>();
        public final List<String> excludes = new ArrayList<>();
        public final List<String> groups = new ArrayList<>();
        public final List<String> excludedGroups = new ArrayList<>();
        public final List<String> excludedTests = new ArrayList<>();
        public final List<String> engines = new ArrayList<>();
        public final List<String> excludedEngines = new ArrayList<>();
        public final List<String> scanned = new ArrayList<>();
        public boolean modulePath;
        public String framework;
        public final List<String> suites = new ArrayList<>();
        public boolean jvmPerClass;
        public String reports;
    }
}
