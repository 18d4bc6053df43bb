package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.Change;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.code.ChangedCode;
import dev.ginrs.worker.testing.Selection;
import java.util.ArrayList;
import java.util.List;

/** Records the calls of the tests that come with a change, in a JVM of the changed project. */
public final class RecordScripts implements Operation {
    private Change change;
    private List<Selection> tests;

    @Override
    public Workload.Encoded run(Channel channel) throws Exception {
        ChangedCode code = new ChangedCode(change.original(), change.variant());
        ScriptRecorder recorder = new ScriptRecorder(new Boundary(code)::allows, code.classes());
        List<Script> scripts = new Watchdog().supervise(() -> recorder.record(tests, CheckBoundary.RECORDING_NANOS))
                .orElseGet(ArrayList::new);
        return new Workload.Encoded(new Workload("calls of new tests", scripts, Workload.Kind.RECORDED, false));
    }
}
