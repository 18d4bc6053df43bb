package dev.ginrs.worker.runtime;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * JVMs that are no workers, and run edited code all the same: those that a test starts, and those of the real build.
 * They get the agent too. Like {@link Effects}, this class is on the boot class path.
 */
public final class Guests {
    public static final String[] JDK = {"java.", "javax.", "jdk.", "sun.", "com.sun.", "dev.ginrs.worker."};
    public static final String[] FRAMEWORKS = {"org.junit.", "junit.", "org.testng."};
    private static final String[] BUILDS = {"org.apache.maven.", "org.gradle.", "worker.org.gradle.", "net.rubygrape"};

    private static volatile List<String> flags;
    private static volatile boolean isGuest;
    private static volatile boolean isMaven;

    private Guests() {
    }

    /** From now on, code may start JVMs, which get these flags. */
    public static void admit(List<String> confining) {
        flags = confining;
    }

    /** Maven's own JVM runs tests where Surefire does not fork. */
    public static void becomeOne(boolean inMaven) {
        isGuest = true;
        isMaven = inMaven;
    }

    static boolean isOne() {
        return isGuest;
    }

    static void confine(ProcessBuilder builder) {
        List<String> command = new ArrayList<>(builder.command());
        if (flags != null && isJava(command) && !command.containsAll(flags) && !isBuildAtWork()) {
            command.addAll(1, flags);
            builder.command(command);
        }
    }

    /** How starting a program reaches outside, or null if it does not. */
    static String effectOf(String[] program) {
        List<String> command = Arrays.asList(program);
        if (!isJava(command)) {
            return "starts a process";
        }
        return flags != null && command.containsAll(flags) ? null : "starts a JVM";
    }

    /** Whether the caller is the build tool, which talks to its forks and keeps files of its own. */
    static boolean isBuildAtWork() {
        if (!isGuest) {
            return false;
        }
        boolean hasBuild = false;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            hasBuild |= isIn(name, BUILDS);
            if (isMaven ? isIn(name, FRAMEWORKS) : !isIn(name, BUILDS) && !isIn(name, JDK)) {
                return false;
            }
        }
        return isMaven || hasBuild;
    }

    private static boolean isJava(List<String> command) {
        return !command.isEmpty() && new File(String.valueOf(command.get(0))).getName().matches("java(\\.exe)?");
    }

    public static boolean isIn(String name, String[] packages) {
        for (String start : packages) {
            if (name.startsWith(start)) {
                return true;
            }
        }
        return false;
    }
}
