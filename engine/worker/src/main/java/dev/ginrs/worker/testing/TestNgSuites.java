package dev.ginrs.worker.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.IAlterSuiteListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Cuts the build's suites down to the selected tests of one class, and what those need from other classes. */
final class TestNgSuites implements IAlterSuiteListener, IMethodInterceptor {
    private final Selection selection;
    private final TestNgClass selected;
    /** The groups to choose by, or null where TestNG applies them itself. */
    private final Groups groups;
    private final Set<String> helpers = new HashSet<>();

    TestNgSuites(Selection selection, Groups groups) {
        this.selection = selection;
        this.selected = TestNgClass.named(selection.owner);
        this.groups = groups;
    }

    /** Whether a test is the selected class's: its own, a nested class's, or one that its factory made. */
    boolean owns(ITestNGMethod method) {
        Class<?> type = method.getTestClass().getRealClass();
        while (type != null && !type.getName().equals(selection.owner)) {
            if (helpers.contains(type.getName())) {
                return false;
            }
            type = type.getDeclaringClass();
        }
        return true;
    }

    @Override
    public void alter(List<XmlSuite> suites) {
        for (XmlSuite suite : suites) {
            alter(suite.getChildSuites());
            // One test at a time, or calls and steps would be charged to the wrong one.
            suite.setParallel(XmlSuite.ParallelMode.NONE);
            suite.setDataProviderThreadCount(1);
            suite.getTests().forEach(TestNgSuites::listClasses);
            suite.setXmlPackages(new ArrayList<>());
            if (suite.getTests().stream().noneMatch(this::holdsSelected)) {
                suite.getTests().clear();
            }
            Set<String> suiteDuties = new HashSet<>(selected.suiteDuties);
            suite.getTests().forEach(test -> narrow(test, suiteDuties));
        }
    }

    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> instances, ITestContext context) {
        List<ITestNGMethod> all = instances.stream().map(IMethodInstance::getMethod).collect(Collectors.toList());
        List<ITestNGMethod> needed = all.stream().filter(this::isWanted).collect(Collectors.toList());
        Set<String> names = needed.stream().map(TestNgSuites::nameOf).collect(Collectors.toSet());
        for (int next = 0; next < needed.size(); next++) {
            ITestNGMethod method = needed.get(next);
            method.setThreadPoolSize(0);
            if (method.getMethodsDependedUpon().length + method.getGroupsDependedUpon().length > 0) {
                all.stream().filter(other -> dependsOn(method, other) && names.add(nameOf(other))).forEach(needed::add);
            }
        }
        return instances.stream().filter(it -> names.contains(nameOf(it.getMethod()))).collect(Collectors.toList());
    }

    private static void listClasses(XmlTest test) {
        Map<String, XmlClass> classes = new LinkedHashMap<>();
        Stream<XmlClass> inPackages = Stream.concat(test.getSuite().getXmlPackages().stream(),
                test.getXmlPackages().stream()).flatMap(found -> found.getXmlClasses().stream());
        Stream.concat(test.getXmlClasses().stream(), inPackages).forEach(it -> classes.putIfAbsent(it.getName(), it));
        test.setXmlPackages(new ArrayList<>());
        test.setXmlClasses(new ArrayList<>(classes.values()));
    }

    private boolean holdsSelected(XmlTest test) {
        return test.getXmlClasses().stream().anyMatch(listed -> listed.getName().equals(selection.owner));
    }

    private void narrow(XmlTest test, Set<String> suiteDuties) {
        boolean runs = holdsSelected(test);
        Set<String> testDuties = new HashSet<>(selected.testDuties);
        test.setParallel(XmlSuite.ParallelMode.NONE);
        test.getXmlClasses().removeIf(listed -> {
            if (listed.getName().equals(selection.owner)) {
                return false;
            }
            TestNgClass other = TestNgClass.named(listed.getName());
            boolean helps = other.standsAlone && (suiteDuties.addAll(other.suiteDuties)
                    | (runs && (testDuties.addAll(other.testDuties) || selected.dependsOnOthers && other.holdsTests)));
            if (helps) {
                helpers.add(listed.getName());
            }
            return !helps;
        });
    }

    private boolean isWanted(ITestNGMethod method) {
        return owns(method) && selection.wantsSomeOf(method.getMethodName())
                && (groups == null || groups.admit(Arrays.asList(method.getGroups())));
    }

    /** Dependencies are patterns. A method's may be qualified by the class that declares it, or by one that runs it. */
    private static boolean dependsOn(ITestNGMethod method, ITestNGMethod other) {
        boolean related = method.getTestClass().getRealClass() == other.getTestClass().getRealClass();
        return Arrays.stream(method.getMethodsDependedUpon()).anyMatch(pattern ->
                        nameOf(other).matches(pattern.replace("$", "\\$"))
                                || related && pattern.endsWith("." + other.getMethodName()))
                || Arrays.stream(method.getGroupsDependedUpon()).anyMatch(pattern ->
                        Arrays.stream(other.getGroups()).anyMatch(group -> group.matches(pattern)));
    }

    private static String nameOf(ITestNGMethod method) {
        return method.getTestClass().getRealClass().getName() + "." + method.getMethodName();
    }
}
