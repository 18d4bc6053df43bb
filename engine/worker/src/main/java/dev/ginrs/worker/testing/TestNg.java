package dev.ginrs.worker.testing;

import dev.ginrs.worker.testing.TestResult.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.testng.IConfigurationListener;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** TestNG 6 and 7. A class runs within the build's suites, for their parameters, groups, listeners and set-up. */
final class TestNg implements Framework {
    private final Frameworks build;

    TestNg(Frameworks build) {
        this.build = build;
    }

    @Override
    public void run(Class<?> type, Selection selection, TestRun run) {
        TestNgClass traits = TestNgClass.named(type.getName());
        if (!traits.holdsTests || !traits.standsAlone) {
            return;
        }
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        if (build.suites.isEmpty()) {
            testng.setXmlSuites(new ArrayList<>(Collections.singleton(suiteOfAll())));
        } else {
            testng.setTestSuites(build.suites);
        }
        Groups groups = new Groups(build.groups, build.excludedGroups);
        if (groups.arePlain() && !build.groups.isEmpty()) {
            testng.setGroups(String.join(",", build.groups));
        }
        if (groups.arePlain() && !build.excludedGroups.isEmpty()) {
            testng.setExcludedGroups(String.join(",", build.excludedGroups));
        }
        TestNgSuites suites = new TestNgSuites(selection, groups.arePlain() ? null : groups);
        testng.addListener((ITestNGListener) suites);
        testng.addListener((ITestNGListener) new Events(suites, run));
        testng.run();
    }

    private XmlSuite suiteOfAll() {
        XmlSuite suite = new XmlSuite();
        List<XmlClass> classes = new ArrayList<>();
        build.classes.forEach(name -> classes.add(new XmlClass(name, classes.size(), false)));
        XmlTest test = new XmlTest(suite);
        test.setName("All classes");
        test.setXmlClasses(classes);
        return suite;
    }

    /** Tests of other classes, which run only because they are depended on, count as set-up. */
    private static final class Events implements ITestListener, IConfigurationListener {
        private final TestNgSuites suites;
        private final TestRun run;
        private final Numbering numbering = new Numbering();
        private boolean running;

        Events(TestNgSuites suites, TestRun run) {
            this.suites = suites;
            this.run = run;
        }

        @Override
        public void onTestStart(ITestResult test) {
            if (!running && suites.owns(test.getMethod())) {
                running = true;
                String method = test.getMethod().getMethodName();
                run.started(method, numbering.next(test.getTestClass().getRealClass().getName(), method));
            }
        }

        @Override
        public void onTestSuccess(ITestResult test) {
            end(test, Status.PASSED);
        }

        @Override
        public void onTestFailure(ITestResult test) {
            end(test, Status.FAILED);
        }

        @Override
        public void onTestSkipped(ITestResult test) {
            end(test, Status.SKIPPED);
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult test) {
            end(test, Status.PASSED);
        }

        @Override
        public void onConfigurationFailure(ITestResult setUp) {
            run.ended(Status.FAILED, setUp.getThrowable());
        }

        @Override
        public void onConfigurationSuccess(ITestResult setUp) {
        }

        @Override
        public void onConfigurationSkip(ITestResult setUp) {
        }

        @Override
        public void onStart(ITestContext context) {
        }

        @Override
        public void onFinish(ITestContext context) {
        }

        /** A test that is skipped may never have been started. */
        private void end(ITestResult test, Status status) {
            onTestStart(test);
            if (running) {
                running = false;
                if (status != Status.PASSED) {
                    run.ended(status, test.getThrowable());
                }
                run.finished();
            }
        }
    }
}
