package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.util.List;

/** Which framework runs a module's tests, and how the build sets it up. */
public final class Frameworks implements Operation {
    private static Frameworks current;

    private enum Kind { JUNIT4, PLATFORM, TESTNG, TESTNG_AND_JUNIT4 }

    List<String> groups;
    List<String> excludedGroups;
    List<String> excludedTests;
    List<String> engines;
    List<String> excludedEngines;
    /** TestNG's suite files, and for want of any the classes that make up its one suite. */
    List<String> suites;
    List<String> classes;
    private Kind kind;

    static Frameworks current() {
        return current;
    }

    @Override
    public Void run(Channel channel) {
        current = this;
        return null;
    }

    Framework create() {
        switch (kind) {
            case JUNIT4:
                return junit4();
            case PLATFORM:
                return new JUnitPlatform(this);
            case TESTNG:
                return new TestNg(this);
            default:
                return (type, selection, run) -> {
                    Framework owner = TestNgClass.named(type.getName()).holdsTests ? new TestNg(this) : junit4();
                    owner.run(type, selection, run);
                };
        }
    }

    private Framework junit4() {
        return new JUnit4(new Groups(groups, excludedGroups));
    }
}
