package dev.ginrs.worker.timing;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Callee;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Effects;

/** One method of one loader, and what it takes to run recorded calls on it. */
final class Replays {
    final ClassLoader loader;
    final Callee callee;
    final Rebuilder rebuilder;
    final Snapshotter snapshotter;

    Replays(ClassLoader loader, MethodRef method) throws Unrecordable {
        this.loader = loader;
        Thread.currentThread().setContextClassLoader(loader);
        callee = new Callee(loader, method);
        rebuilder = new Rebuilder(loader);
        snapshotter = new Snapshotter(loader, Classes::isTest);
    }

    Object[] inputsOf(Call call) throws Unrecordable {
        return rebuilder.rebuild(call.inputs);
    }

    /** Fails if the call reaches outside the heap. {@link Effects} has then stopped it, or kept it to our own files. */
    Ending invoke(Object[] inputs) throws Unrecordable {
        return invoke(callee, inputs);
    }

    static Ending invoke(Callee callee, Object[] inputs) throws Unrecordable {
        Effects.takeAny();
        Ending ending = callee.invoke(inputs);
        String effect = Effects.takeAny();
        if (effect != null) {
            throw new Unrecordable("it " + effect);
        }
        return ending;
    }

    /** Runs the call once, and fails unless it throws exactly if the recorded one did. */
    boolean changesInputs(Call call) throws Unrecordable {
        Thread.currentThread().setContextClassLoader(loader);
        Object[] inputs = inputsOf(call);
        Snapshot before = snapshotter.take(inputs);
        Ending ending = invoke(inputs);
        if (call.threw != (ending.thrown != null)) {
            throw new Unrecordable(call.threw ? "it returns from a call that threw"
                    : "it throws " + ending.thrown.getClass().getName() + " on a call that returned");
        }
        try {
            return !before.equals(snapshotter.take(inputs));
        } catch (Unrecordable noLongerRecordable) {
            return true;
        }
    }
}
