package dev.ginrs.worker.testing;

import dev.ginrs.worker.testing.TestResult.Status;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Test;
import org.junit.experimental.categories.Categories.CategoryFilter;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;

/** JUnit 4, and JUnit 3 classes through it. */
public final class JUnit4 implements Framework {
    private final List<String> categories;
    private final List<String> excludedCategories;

    public JUnit4(List<String> categories, List<String> excludedCategories) {
        this.categories = categories;
        this.excludedCategories = excludedCategories;
    }

    @Override
    public void run(Class<?> type, Selection selection, TestRun run) throws ClassNotFoundException {
        if (selection.tests == null && !holdsTests(type)) {
            return;
        }
        Runner runner = Request.aClass(type).getRunner();
        Events events = new Events(run, selection);
        events.index(runner.getDescription());
        try {
            if (!categories.isEmpty() || !excludedCategories.isEmpty()) {
                CategoryFilter.categoryFilter(true, load(categories, type), true, load(excludedCategories, type))
                        .apply(runner);
            }
            if (events.skipsSome) {
                events.filter().apply(runner);
            }
            runner.run(events.notifier);
        } catch (NoTestsRemainException | StoppedByUserException done) {
            // Any test that had to run and did not is reported by the run.
        }
    }

    private static boolean holdsTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        if (type.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(type)) {
            return true;
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class)
                        || method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Set<Class<?>> load(List<String> names, Class<?> neighbour) throws ClassNotFoundException {
        Set<Class<?>> classes = new HashSet<>();
        for (String name : names) {
            classes.add(Class.forName(name, false, neighbour.getClassLoader()));
        }
        return classes;
    }

    private static final class Events extends RunListener {
        final RunNotifier notifier = new RunNotifier();
        boolean skipsSome;

        private final TestRun run;
        private final Selection selection;
        private final Map<String, Integer> invocations = new HashMap<>();
        /** Invocations with equal display names have equal descriptions. */
        private final Map<Description, Deque<String>> ids = new HashMap<>();
        private final Set<Description> wanted = new HashSet<>();

        Events(TestRun run, Selection selection) {
            this.run = run;
            this.selection = selection;
            notifier.addListener(this);
        }

        boolean index(Description description) {
            boolean any = false;
            for (Description child : description.getChildren()) {
                any |= index(child);
            }
            if (description.isTest()) {
                String id = nextId(description);
                ids.computeIfAbsent(description, key -> new ArrayDeque<>()).add(id);
                any = selection.wants(methodOf(description), id);
                skipsSome |= !any;
            }
            if (any) {
                wanted.add(description);
            }
            return any;
        }

        Filter filter() {
            return new Filter() {
                @Override
                public boolean shouldRun(Description description) {
                    return wanted.contains(description);
                }

                @Override
                public String describe() {
                    return "the selected tests";
                }
            };
        }

        @Override
        public void testStarted(Description description) {
            Deque<String> known = ids.get(description);
            run.started(methodOf(description), known == null || known.isEmpty() ? nextId(description) : known.poll());
        }

        @Override
        public void testFailure(Failure failure) {
            run.ended(Status.FAILED, failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            run.ended(Status.SKIPPED, failure.getException());
        }

        @Override
        public void testIgnored(Description description) {
            testStarted(description);
            run.ended(Status.SKIPPED, null);
            testFinished(description);
        }

        @Override
        public void testFinished(Description description) {
            run.finished();
            if (run.stopped()) {
                notifier.pleaseStop();
            }
        }

        private String nextId(Description description) {
            String name = description.getDisplayName();
            String owner = name.endsWith(")") ? name.substring(name.lastIndexOf('(') + 1, name.length() - 1) : name;
            String method = owner + "." + methodOf(description);
            return method + "#" + invocations.merge(method, 1, Integer::sum);
        }

        /** Display names begin with the method's name, and go on with its parameters and class. */
        private static String methodOf(Description description) {
            String name = description.getDisplayName();
            int end = 0;
            while (end < name.length() && Character.isJavaIdentifierPart(name.charAt(end))) {
                end++;
            }
            return name.substring(0, end);
        }
    }
}
