package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.Atomicity;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Goal;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Effects;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Compares the two versions of one method on a thread of its own, and watches for a call that the guard cannot end. */
public final class Check implements Operation {
    private Change change;
    private MethodRef target;
    private String calls;
    private long seed;
    private Reach reach;

    @Override
    public Reply run(Channel channel) throws Exception {
        Watchdog watchdog = new Watchdog();
        return watchdog.supervise(() -> compare(watchdog))
                .map(conclusion -> new Reply(conclusion, Effects.takeWrite()))
                .orElseGet(() -> new Reply(watchdog.conclusion(), true));
    }

    private Conclusion compare(Watchdog watchdog) throws ReflectiveOperationException, IOException {
        String forbidden = change.forbidden();
        List<Evidence> evidence = change.evidence(target);
        if (evidence == null) {
            return Conclusion.unchecked(forbidden != null ? forbidden : "only one version has the method");
        }
        List<Call> recorded = calls == null ? Collections.emptyList() : Call.read(calls);
        boolean isShared = false;
        if (forbidden == null && recorded.stream().anyMatch(call -> call.inputs.holds(Atomicity::isThreadSafe))) {
            forbidden = new Atomicity(evidence.get(0).body, evidence.get(1).body).changed()
                    .map(collection -> "the edit changes the calls on " + collection
                            + ", and the tests pass a collection that threads may share").orElse(null);
            isShared = forbidden != null;
        }
        try {
            Comparison comparison = new Comparison(change, target, evidence, watchdog);
            Exploration exploration = new Exploration(comparison, evidence, change.proved, forbidden, new Random(seed));
            Conclusion difference = exploration.run(recorded, reach);
            Conclusion conclusion = difference != null ? difference : exploration.conclusion();
            return conclusion.finalIf(conclusion.isFinal || isShared);
        } catch (Unrecordable e) {
            return Conclusion.unchecked(forbidden != null ? forbidden : e.getMessage());
        }
    }

    private static final class Reply {
        /** This is null if the original got stuck, which says nothing about the variant. */
        final Map<String, Object> behaviour;
        /** This JVM still runs a call, or its files have changed. */
        final boolean needsRestart;
        final boolean isFinal;
        final List<Goal> goals;

        Reply(Conclusion conclusion, boolean needsRestart) {
            behaviour = conclusion == null ? null : conclusion.fields;
            isFinal = conclusion != null && conclusion.isFinal;
            goals = conclusion == null ? Collections.emptyList() : conclusion.goals;
            this.needsRestart = needsRestart;
        }
    }
}
