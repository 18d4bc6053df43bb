package dev.ginrs.worker.testing;

import dev.ginrs.worker.testing.TestResult.Status;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and later, with whichever engines the project has. */
public final class JUnitPlatform implements Framework {
    private final List<String> tags;
    private final List<String> excludedTags;
    private Launcher launcher;

    public JUnitPlatform(List<String> tags, List<String> excludedTags) {
        this.tags = tags;
        this.excludedTags = excludedTags;
    }

    @Override
    public void run(Class<?> type, Selection selection, TestRun run) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return;
        }
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .filters(filter(selection))
                // One test at a time, or calls and steps would be charged to the wrong one.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        if (!tags.isEmpty()) {
            request.filters(TagFilter.includeTags(tags));
        }
        if (!excludedTags.isEmpty()) {
            request.filters(TagFilter.excludeTags(excludedTags));
        }
        if (launcher == null) {
            launcher = LauncherFactory.create();
        }
        launcher.execute(request.build(), new Events(run));
    }

    /** Invocations do not exist until their method runs, so a wanted one keeps its whole method. */
    private static PostDiscoveryFilter filter(Selection selection) {
        if (selection.tests == null) {
            return descriptor -> FilterResult.includedIf(
                    selection.wants(methodOf(descriptor.getSource().orElse(null)), idOf(descriptor)));
        }
        Set<String> ancestors = new HashSet<>();
        for (String id : selection.tests.keySet()) {
            for (int end = id.length(); end > 0; end = id.lastIndexOf("/[", end - 1)) {
                ancestors.add(id.substring(0, end));
            }
        }
        return descriptor -> FilterResult.includedIf(ancestors.contains(idOf(descriptor)));
    }

    private static String idOf(TestDescriptor descriptor) {
        return descriptor.getUniqueId().toString();
    }

    private static String methodOf(TestSource source) {
        return source instanceof MethodSource ? ((MethodSource) source).getMethodName() : "";
    }

    private static final class Events implements TestExecutionListener {
        private final TestRun run;

        Events(TestRun run) {
            this.run = run;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            if (test.isTest()) {
                run.started(methodOf(test.getSource().orElse(null)), test.getUniqueId());
            }
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            if (test.isTest()) {
                executionStarted(test);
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
    }
}
