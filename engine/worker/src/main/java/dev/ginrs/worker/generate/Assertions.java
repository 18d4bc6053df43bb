package dev.ginrs.worker.generate;

import dev.ginrs.worker.generate.ProjectCopy.Observation;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Tells whether the assertions that record one run of a test would fail on another. */
final class Assertions {
    /** The assertions allow real numbers an error, which is less than this share. */
    private static final double TOLERANCE = 1e-4;

    private Assertions() {
    }

    /** Gives the statements that both runs have, and whose assertions would fail. */
    static IntStream failing(List<Observation> expected, List<Observation> actual) {
        return IntStream.range(0, Math.min(expected.size(), actual.size()))
                .filter(at -> !expected.get(at).varies && !hold(expected.get(at), actual.get(at)));
    }

    private static boolean hold(Observation expected, Observation actual) {
        if (expected.thrown != null || actual.thrown != null) {
            return Objects.equals(expected.thrown, actual.thrown)
                    && (expected.message == null || expected.message.equals(actual.message));
        }
        return accepts(expected.result, actual.result)
                && actual.changed.entrySet().containsAll(expected.changed.entrySet());
    }

    private static boolean accepts(TestValue expected, TestValue actual) {
        if (expected.kind.equals("opaque")) {
            return !actual.kind.equals("null");
        } else if (expected.kind.equals("real") && actual.kind.equals("real")) {
            double one = Double.parseDouble(expected.text);
            double error = Math.abs(one - Double.parseDouble(actual.text));
            return expected.equals(actual) || Double.isFinite(one) && error <= TOLERANCE * Math.abs(one);
        }
        return expected.equals(actual);
    }
}
