package dev.ginrs.worker.testing;

import dev.ginrs.worker.testing.TestResult.Status;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.categories.Category;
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
final class JUnit4 implements Framework {
    private final Groups categories;

    JUnit4(Groups categories) {
        this.categories = categories;
    }

    @Override
    public void run(Class<?> type, Selection selection, TestRun run) {
        if (selection.tests == null && !holdsTests(type)) {
            return;
        }
        Runner runner = Request.aClass(type).getRunner();
        // Known tests have passed the categories already.
        Events events = new Events(run, selection, selection.tests == null && categories.narrow() ? categories : null);
        events.index(runner.getDescription(), events.with(Collections.emptySet(), type.getAnnotations()));
        try {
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

    private static final class Events extends RunListener {
        final RunNotifier notifier = new RunNotifier();
        boolean skipsSome;

        private final TestRun run;
        private final Selection selection;
        private final Groups categories;
        private final Numbering numbering = new Numbering();
        /** Invocations with equal display names have equal descriptions. */
        private final Map<Description, Deque<String>> ids = new HashMap<>();
        private final Set<Description> wanted = new HashSet<>();

        Events(TestRun run, Selection selection, Groups categories) {
            this.run = run;
            this.selection = selection;
            this.categories = categories;
            notifier.addListener(this);
        }

        boolean index(Description description, Set<String> inherited) {
            Set<String> own = categories == null ? inherited
                    : with(inherited, description.getAnnotations().toArray(new Annotation[0]));
            boolean any = false;
            for (Description child : description.getChildren()) {
                any |= index(child, own);
            }
            if (description.isTest()) {
                String id = nextId(description);
                ids.computeIfAbsent(description, key -> new ArrayDeque<>()).add(id);
                any = selection.wants(methodOf(description), id) && (categories == null || categories.admit(own));
                // Mockito's strict runner gives up its check under any filter.
                skipsSome |= !any && (selection.tests == null || description.getAnnotation(Ignore.class) == null);
            }
            if (any) {
                wanted.add(description);
            }
            return any;
        }

        /** By name: JUnit's own filter would look the classes up in the wrong loader. */
        Set<String> with(Set<String> inherited, Annotation[] annotations) {
            if (categories == null) {
                return inherited;
            }
            Set<String> names = new HashSet<>(inherited);
            for (Annotation annotation : annotations) {
                if (annotation instanceof Category) {
                    Arrays.stream(((Category) annotation).value()).forEach(category -> addTypes(category, names));
                }
            }
            return names;
        }

        private static void addTypes(Class<?> type, Set<String> names) {
            if (type != null && names.add(type.getName())) {
                addTypes(type.getSuperclass(), names);
                Arrays.stream(type.getInterfaces()).forEach(parent -> addTypes(parent, names));
            }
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
            return numbering.next(owner, methodOf(description));
        }

        /** A class that is ignored as a whole has a description like a test's, with no method in it. */
        private static String methodOf(Description description) {
            String name = description.getDisplayName();
            return name.endsWith(")") || !name.matches("[\\w$]+(\\.[\\w$]+)+") ? Numbering.methodIn(name) : "";
        }
    }
}
