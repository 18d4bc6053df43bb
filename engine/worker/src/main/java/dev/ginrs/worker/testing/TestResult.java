package dev.ginrs.worker.testing;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How one test ended, and what it cost its thread. */
public final class TestResult {
    private static final int MAX_TEXT = 1000;
    private static final int MOST_FRAMES = 6;
    private static final Pattern COMPARISON = Pattern.compile("expected: ?[^<]*<(.*)> but was: ?[^<]*<(.*)>$",
            Pattern.DOTALL);
    private static final Pattern TESTNG_COMPARISON = Pattern.compile("expected \\[(.*)] but found \\[(.*)]$",
            Pattern.DOTALL);
    private static final Pattern HAMCREST_COMPARISON =
            Pattern.compile("Expected: (?:is )?[\"<](.*)[\">]\\s+but: was [\"<](.*)[\">]$", Pattern.DOTALL);

    /** The ways in which a test ends. */
    public enum Status { PASSED, FAILED, SKIPPED, TIMED_OUT, CRASHED }

    public final TestId test;
    public Status status = Status.PASSED;
    public String exception;
    public String message;
    String expected;
    String actual;
    List<String> frames = Collections.emptyList();
    String external;
    boolean fixedPort;
    long wallNanos;
    long cpuNanos;
    long allocatedBytes;
    long steps;
    long blocks;
    List<String> seen = Collections.emptyList();
    /** By probe. Only a baseline counts them, and it sends them beside the results. */
    final transient Map<Integer, Long> calls = new HashMap<>();

    TestResult(TestId test) {
        this.test = test;
    }

    void end(Status how, String why) {
        status = how;
        message = why;
    }

    void fail(Status how, Throwable cause) {
        status = how;
        if (cause == null) {
            return;
        }
        exception = cause.getClass().getName();
        try {
            message = clip(cause.getMessage());
            if (cause instanceof AssertionError) {
                readComparison(cause);
            }
            frames = framesOf(cause);
        } catch (ReflectiveOperationException | RuntimeException | Error unreadable) {
            // An exception's methods are project code, and may throw like any other.
            message = message == null ? "its message could not be read" : message;
        }
    }

    /** An assertion's own stack holds only the test, so it has none unless an exception caused it. */
    private static List<String> framesOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; depth < MOST_FRAMES && cause.getCause() != null; depth++) {
            cause = cause.getCause();
        }
        return cause instanceof AssertionError ? Collections.emptyList() : Arrays.stream(cause.getStackTrace())
                .filter(frame -> !frame.getClassName().startsWith("java."))
                .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber())
                .distinct().limit(MOST_FRAMES).collect(Collectors.toList());
    }

    private void readComparison(Throwable cause) throws ReflectiveOperationException {
        for (Class<?> type = cause.getClass(); type != AssertionError.class; type = type.getSuperclass()) {
            if (type.getName().endsWith(".ComparisonFailure") && type.getName().contains("junit.")) {
                expected = clip(field(cause, type, "fExpected"));
                actual = clip(field(cause, type, "fActual"));
                return;
            }
            if (type.getName().equals("org.opentest4j.AssertionFailedError")) {
                expected = wrapped(field(cause, type, "expected"));
                actual = wrapped(field(cause, type, "actual"));
            }
        }
        readMessage(COMPARISON);
        readMessage(TESTNG_COMPARISON);
        readMessage(HAMCREST_COMPARISON);
    }

    private void readMessage(Pattern wording) {
        Matcher comparison = wording.matcher(message == null ? "" : message);
        if (expected == null && comparison.find()) {
            expected = comparison.group(1);
            actual = comparison.group(2);
        }
    }

    private static Object field(Object owner, Class<?> type, String name) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    private static String wrapped(Object value) throws ReflectiveOperationException {
        return value == null ? null : clip(value.getClass().getMethod("getStringRepresentation").invoke(value));
    }

    private static String clip(Object value) {
        String text = value == null ? null : value.toString();
        return text != null && text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text;
    }
}
