package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.GlobalState;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Compares the two versions of one method on a thread of its own, and watches for a call that the guard cannot end. */
public final class Check implements Operation {
    private static final long POLL_MILLIS = 100;

    private Change change;
    private MethodRef target;
    private String calls;
    private long seed;
    private Reach reach;

    @Override
    public Object run(Channel channel) throws Exception {
        GlobalState state = new GlobalState();
        Watch watch = new Watch();
        FutureTask<Verdict> task = new FutureTask<>(() -> compare(watch));
        Thread thread = new Thread(task, "gin-behaviour");
        thread.setDaemon(true);
        thread.start();
        try {
            while (true) {
                try {
                    return new Reply(task.get(POLL_MILLIS, TimeUnit.MILLISECONDS), Effects.takeWrite());
                } catch (TimeoutException running) {
                    if (watch.isStuck(thread)) {
                        return new Reply(watch.verdict(), true);
                    }
                }
            }
        } finally {
            state.restore();
        }
    }

    private Verdict compare(Watch watch) throws ReflectiveOperationException, IOException {
        String forbidden = change.forbidden();
        String owner = target.owner.replace('.', '/');
        Body before = change.original().declared(owner, target.name, target.descriptor);
        Body after = change.variant().declared(owner, target.name, target.descriptor);
        if (before == null || after == null) {
            return Verdict.unchecked(forbidden != null ? forbidden : "only one version has the method");
        }
        List<Evidence> evidence = Evidence.of(before, after);
        try {
            Comparison comparison = new Comparison(change, target, evidence, watch);
            Exploration exploration = new Exploration(comparison, evidence, change.proved, forbidden, new Random(seed));
            Verdict difference = exploration.run(calls == null ? Collections.emptyList() : Call.read(calls), reach);
            return difference != null ? difference : exploration.conclusion();
        } catch (Unrecordable e) {
            boolean stands = change.proved && calls == null && forbidden == null;
            return stands ? Verdict.same(0, true) : Verdict.unchecked(forbidden != null ? forbidden : e.getMessage());
        }
    }

    private static final class Reply {
        /** Null if the original got stuck, which says nothing about the variant. */
        final Map<String, Object> behaviour;
        /** This JVM still runs a call, or its files have changed. */
        final boolean spoilt;

        Reply(Verdict verdict, boolean spoilt) {
            behaviour = verdict == null ? null : verdict.fields;
            this.spoilt = spoilt;
        }
    }
}
