package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import dev.ginrs.worker.testing.TestResult;
import dev.ginrs.worker.testing.TestRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Runs tests once, and gives the calls that they make to each target. The JVM is of no use afterwards. */
public final class Record implements Operation {
    private static final long BYTES_FOR_ALL = 32 << 20;

    private List<Target> targets;
    private List<Batch> batches;
    /** After this, only tests of targets that were not yet called still run. */
    private long enoughMillis;
    private long limitMillis;

    private transient Snapshotter snapshotter;
    private transient volatile TestRun run;

    @Override
    public Reply run(Channel channel) throws IOException, InterruptedException {
        Map<String, byte[]> overlay = new HashMap<>();
        long share = Math.min(Snapshotter.MAX_BYTES, BYTES_FOR_ALL / targets.size());
        for (Target target : targets) {
            target.recorder = new Recorder(() -> snapshotter, this::runningTest, share);
            CallHooks.attach(overlay, target.method, target.recorder);
        }
        ClassLoader loader = Session.current().plainLoader(overlay);
        snapshotter = new Snapshotter(loader, Classes::isTest);

        // This is the original, and tests that reach outside are named here only if the user allows them.
        Effects.allowExternal(true);
        Reply reply = new Reply();
        List<TestRun> runs = new CopyOnWriteArrayList<>();
        Thread tests = new Thread(() -> runTests(loader, runs), "main");
        tests.start();
        tests.join(limitMillis);
        runs.forEach(finished -> reply.results.addAll(finished.results()));
        for (Target target : targets) {
            reply.targets.add(new Seen(target.recorder));
        }
        return reply;
    }

    private void runTests(ClassLoader loader, List<TestRun> runs) {
        long enough = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(enoughMillis);
        for (Batch batch : batches) {
            if (System.nanoTime() < enough
                    || batch.targets.stream().anyMatch(target -> !targets.get(target).recorder.wasCalled())) {
                run = new TestRun(Selection.of(batch.tests), new TestRun.Rules());
                runs.add(run);
                run.execute(loader);
            }
        }
    }

    private String runningTest() {
        TestId test = run.running();
        return test == null ? "" : test.owner + " " + test.id;
    }

    private static final class Target {
        MethodRef method;
        transient Recorder recorder;
    }

    /** Tests of one class, and the indexes of the targets that they reach. */
    private static final class Batch {
        List<TestId> tests;
        List<Integer> targets;
    }

    private static final class Reply {
        final List<Seen> targets = new ArrayList<>();
        final List<TestResult> results = new ArrayList<>();
    }

    private static final class Seen {
        final byte[] calls;
        final List<String> callers;
        final String refusal;

        Seen(Recorder recorder) throws IOException {
            calls = Call.encode(recorder.calls());
            callers = recorder.callers();
            refusal = recorder.refusal();
        }
    }
}
