package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.Conclusion;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Shrinker;
import dev.ginrs.worker.calls.Meters;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Makes a script that shows a difference as short as it can, and tells of it. */
final class Counterexample {
    private static final long SHRINKING_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ScriptComparison comparison;
    private Script script;
    private Run[] runs;

    Counterexample(ScriptComparison comparison) {
        this.comparison = comparison;
        script = comparison.counterexample;
    }

    Conclusion conclude() {
        Script found = script;
        shrink(each -> comparison.play(comparison.original, comparison.variant, each, run -> Collections.emptyList()));
        if (!comparison.differs(comparison.playAfresh(script))) {
            // The difference needs static state that its own first steps make, so each attempt needs new loaders.
            script = found;
            shrink(comparison::playAfresh);
        }
        runs = comparison.playAfresh(script);
        if (!comparison.differs(runs) || !comparison.isSteady(runs)) {
            script = found;
            runs = comparison.playAfresh(script);
        }
        if (!comparison.differs(runs)) {
            return Conclusion.unchecked("the versions differ now and then on " + comparison.textOf(script));
        }
        int last = script.length() - 1;
        ScriptSource source = source();
        return Conclusion.differs(source.text(), runs[0].outcome(last), runs[1].outcome(last), false)
                .withTest(source.test(runs[0]));
    }

    /** After {@link #conclude}, returns the test that the variant passes and the original fails, or null. */
    Conclusion.Test variantTest() {
        return comparison.differs(runs) && runs[1].steps.size() >= script.length() ? source().test(runs[1]) : null;
    }

    private ScriptSource source() {
        return new ScriptSource(script, comparison.original.side.loader, comparison.boundary);
    }

    private void shrink(Function<Script, Run[]> play) {
        long deadline = Meters.cpuNanos() + SHRINKING_NANOS;
        for (long size = Long.MAX_VALUE; script.size() < size; ) {
            size = script.size();
            for (int width = Integer.highestOneBit(script.length()); width > 0; width /= 2) {
                for (int end = script.length() - 1; end > 0 && Meters.cpuNanos() < deadline; end -= width) {
                    int from = end - width;
                    int to = Math.min(end, script.length() - 1);
                    accepts(script.keeping(step -> step < from || step >= to), play);
                }
            }
            accepts(new Script(script.steps, JvmDefault.NONE), play);
            for (int i = 0; i < script.length() && Meters.cpuNanos() < deadline; i++) {
                int index = i;
                boolean isSmaller = Shrinker.smaller(script.steps.get(i)).stream()
                        .anyMatch(step -> Meters.cpuNanos() < deadline
                                && index < script.length()
                                && accepts(script.with(index, step), play));
                i -= isSmaller ? 1 : 0;
            }
        }
    }

    private boolean accepts(Script smaller, Function<Script, Run[]> play) {
        boolean shows = smaller.size() < script.size() && comparison.differs(play.apply(smaller));
        script = shows ? smaller : script;
        return shows;
    }
}
