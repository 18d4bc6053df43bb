package dev.ginrs.worker.testing;

import dev.ginrs.worker.testing.TestResult.Status;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and later, with whichever engines the project has. */
final class JUnitPlatform implements Framework {
    private static final String[] PARALLEL_SWITCHES = {
        "junit.jupiter.execution.parallel.enabled",
        "junit.vintage.execution.parallel.enabled",
        "cucumber.execution.parallel.enabled",
    };
    private static final Pattern CLASS_INVOCATION = Pattern.compile("/\\[class-template-invocation:#\\d+]");

    private final Frameworks build;
    private Launcher launcher;
    private AutoCloseable session = () -> { };

    JUnitPlatform(Frameworks build) {
        this.build = build;
    }

    @Override
    public void run(Class<?> type, Selection selection, TestRun run) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return;
        }
        Events events = new Events(selection, run);
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .filters(events);
        // One test at a time, or calls and steps would be charged to the wrong one.
        for (String name : PARALLEL_SWITCHES) {
            request.configurationParameter(name, "false");
        }
        if (!build.groups.isEmpty()) {
            request.filters(TagFilter.includeTags(build.groups));
        }
        if (!build.excludedGroups.isEmpty()) {
            request.filters(TagFilter.excludeTags(build.excludedGroups));
        }
        if (!build.engines.isEmpty()) {
            request.filters(EngineFilter.includeEngines(build.engines));
        }
        if (!build.excludedEngines.isEmpty()) {
            request.filters(EngineFilter.excludeEngines(build.excludedEngines));
        }
        if (launcher == null) {
            open();
        }
        launcher.execute(request.build(), events);
    }

    /** A build has one session for all classes of a JVM, and listeners count on that. */
    private void open() {
        try {
            LauncherSession opened = LauncherFactory.openSession();
            session = opened;
            launcher = opened.getLauncher();
        } catch (NoSuchMethodError beforeSessions) {
            launcher = LauncherFactory.create();
        }
    }

    @Override
    public void close() {
        try {
            session.close();
        } catch (Exception | Error late) {
            // Every test has its verdict by now.
        }
    }

    private final class Events implements PostDiscoveryFilter, TestExecutionListener {
        private final Selection selection;
        private final TestRun run;
        /** Invocations do not exist until their method or class runs, so a wanted one keeps all of that. */
        private final Set<String> ancestors = new HashSet<>();
        /** By the platform's ids, which for JUnit 4 tests hold display names. */
        private final Map<String, String> numbered = new HashMap<>();
        private final Numbering numbering = new Numbering();
        private TestPlan plan;

        Events(Selection selection, TestRun run) {
            this.selection = selection;
            this.run = run;
            if (selection.tests != null) {
                for (String invoked : selection.tests.keySet()) {
                    String id = CLASS_INVOCATION.matcher(invoked).replaceAll("");
                    for (int end = id.length(); end > 0; end = id.lastIndexOf("/[", end - 1)) {
                        ancestors.add(id.substring(0, end));
                    }
                }
            }
        }

        @Override
        public FilterResult apply(TestDescriptor descriptor) {
            String id = descriptor.getUniqueId().toString();
            if (descriptor.isTest() && id.contains("[engine:junit-vintage]")) {
                id = numbered.computeIfAbsent(id, key -> numbering.next(classOf(descriptor), methodOf(descriptor)));
            }
            String name = classOf(descriptor) + "." + methodOf(descriptor);
            if (build.excludedTests.stream().anyMatch(name::matches)) {
                return FilterResult.excluded("by the build");
            }
            return FilterResult.includedIf(
                    selection.tests == null ? selection.wantsSomeOf(methodOf(descriptor)) : ancestors.contains(id));
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            if (test.isTest()) {
                start(test);
            }
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            Set<TestIdentifier> children = plan.getChildren(test);
            children.forEach(child -> executionSkipped(child, reason));
            if (children.isEmpty()) {
                start(test);
                run.ended(Status.SKIPPED, null);
                run.finished();
            }
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
                boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
                run.ended(aborted ? Status.SKIPPED : Status.FAILED, result.getThrowable().orElse(null));
            }
            if (test.isTest()) {
                run.finished();
            }
        }

        /** A dynamic test may name a file as its source, and other engines have no methods at all. */
        private void start(TestIdentifier test) {
            String method = null;
            for (TestIdentifier at = test; at != null && method == null; at = plan.getParent(at).orElse(null)) {
                method = methodIn(at.getSource().orElse(null));
            }
            String id = test.getUniqueId();
            run.started(method == null ? Numbering.methodIn(test.getLegacyReportingName()) : method,
                    numbered.getOrDefault(id, id));
        }

        private String classOf(TestDescriptor test) {
            TestSource source = test.getSource().orElse(null);
            return source instanceof MethodSource ? ((MethodSource) source).getClassName()
                    : source instanceof ClassSource ? ((ClassSource) source).getClassName() : selection.owner;
        }

        private String methodOf(TestDescriptor test) {
            String method = methodIn(test.getSource().orElse(null));
            return method == null ? Numbering.methodIn(test.getLegacyReportingName()) : method;
        }

        private String methodIn(TestSource source) {
            return source instanceof MethodSource ? ((MethodSource) source).getMethodName() : null;
        }
    }
}
