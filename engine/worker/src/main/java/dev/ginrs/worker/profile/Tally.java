package dev.ginrs.worker.profile;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.profile.taps.Taps;
import java.lang.instrument.UnmodifiableClassException;

/** Counts all the work that a thread does, in the project, in libraries and in the JDK, as one sum. */
public final class Tally {
    private static final int EXCEPTION_WORK = 1000;

    private static boolean isInstalled;

    private Tally() {
    }

    public static void install() throws UnmodifiableClassException {
        if (!isInstalled) {
            // Counters in the JDK would otherwise report to a class that is still being initialised.
            read();
            OutsideWork.install(Agent.instrumentation(), EXCEPTION_WORK);
            isInstalled = true;
        }
    }

    /** Makes every method of a project class add its work. */
    public static byte[] addTo(String name, byte[] bytes) {
        byte[] counted = Rewriting.of(name, bytes, (type, overflows) -> {
            type.methods.stream()
                    .filter(method -> method.instructions.size() > 0)
                    .filter(method -> !overflows.containsKey(method.name + method.desc))
                    .forEach(method -> new WorkProbe(type.name, method).add(true));
            return true;
        });
        return counted == null ? bytes : counted;
    }

    public static long read() {
        return Taps.workSoFar();
    }
}
