package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.run.Description;
import dev.ginrs.worker.behaviour.run.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one version did with one script. */
final class Run {
    /** It ends with the steps that looked at the results, if any were added. */
    Script script;
    final List<Step> steps = new ArrayList<>();
    Observation seen;

    Run(Script script) {
        this.script = script;
    }

    boolean reachesChange() {
        return steps.stream().anyMatch(step -> step.reachesChange);
    }

    /** What changed code gave is lost where its caller then trips, as over a collaborator that is null. */
    boolean showsChange() {
        return mockCalls().isEmpty() && steps.stream().anyMatch(step -> step.reachesChange && !step.isMisused());
    }

    /** Says whether a step that ran changed code gave or was given the value of a variable. */
    boolean isTouchedByChange(int variable) {
        return IntStream.range(variable, steps.size()).filter(step -> steps.get(step).reachesChange).anyMatch(step ->
                step == variable || Script.variablesIn(script.steps.get(step)).anyMatch(used -> used == variable));
    }

    /** How deep the stack goes hangs on what the JIT has compiled. */
    boolean overflowsIn(int step) {
        Throwable thrown = step < steps.size() ? steps.get(step).thrown : null;
        return thrown instanceof StackOverflowError
                || thrown != null && thrown.getCause() instanceof StackOverflowError;
    }

    List<String> mockCalls() {
        return seen.trace.mockCalls;
    }

    /** Returns what a step did as a clause, or the run's failure if it did not get that far. */
    String outcome(int step) {
        return step < steps.size() ? steps.get(step).result + steps.get(step).output : seen.failure;
    }

    /** Like {@link #outcome}, without what it printed. */
    String result(int step) {
        return step < steps.size() ? steps.get(step).result : seen.failure;
    }

    static final class Step {
        private static final Pattern MISUSE =
                Pattern.compile("(NullPointer|ClassCast|ConcurrentModification|ArrayStore)Exception"
                        + "|(StackOverflow|OutOfMemory|Assertion)Error");

        String result = "is left out";
        String output = "";
        Object value;
        Throwable thrown;
        boolean returns;
        boolean reachesChange;
        /** An operand is not of the class that the call needs, which was chosen by what the original gave. */
        boolean doesNotFit;

        /** Says whether the code tripped over an input that it was never meant for, so that no caller relies on how. */
        boolean isMisused() {
            return thrown != null
                    && MISUSE.matcher(thrown.getClass().getSimpleName()).matches()
                    && (thrown instanceof Error || Description.messageOf(thrown) == null)
                    && Stream.of(thrown.getStackTrace()).limit(1).noneMatch(frame -> frame.getMethodName()
                            .equals("requireNonNull"));
        }

        /** Says whether an index was out of bounds, which the JDK reports by several classes of exception. */
        boolean isOutOfBounds() {
            return thrown instanceof IndexOutOfBoundsException && Description.messageOf(thrown) == null
                    || thrown instanceof NegativeArraySizeException;
        }
    }
}
