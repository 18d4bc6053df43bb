package dev.ginrs.worker.testing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.compile.Graft;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.runtime.Probes;
import dev.ginrs.worker.watch.Watching;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** What the coming variants share: a method, the original classes of its file, and its tests. */
public final class Prepare implements Operation {
    private static Prepare current;

    List<TestId> tests;
    TestRun.Rules rules;
    boolean allowExternal;
    private MethodRef target;
    private Map<String, byte[]> originals;

    private Watching watch;
    private final transient Map<byte[], byte[]> watched = new ConcurrentHashMap<>();
    private transient int probe;
    private transient Map<String, byte[]> guarded;
    private transient Graft graft;

    static Prepare current() {
        return current;
    }

    @Override
    public Void run(Channel channel) {
        probe = target == null ? Instrumenter.NO_PROBE : Probes.register();
        guarded = guard(originals);
        current = this;
        return null;
    }

    Function<String, byte[]> definitionsWith(Map<String, byte[]> classes) {
        return definitions(guard(classes));
    }

    Function<String, byte[]> definitionsWith(byte[] methodClass) {
        if (graft == null) {
            graft = new Graft(guarded.get(target.owner), target);
        }
        return definitions(Collections.singletonMap(target.owner, graft.with(guard(target.owner, methodClass))));
    }

    /** Calls of the target since this was last asked. */
    long takeCalls() {
        return target == null ? 0 : Probes.drain(probe);
    }

    private Function<String, byte[]> definitions(Map<String, byte[]> variant) {
        Map<String, byte[]> overlay = new HashMap<>(guarded);
        overlay.putAll(variant);
        Session session = Session.current();
        return name -> {
            boolean isEdited = overlay.containsKey(name);
            byte[] bytes = isEdited ? overlay.get(name) : session.guardedBytes(name);
            if (watch == null || !isEdited && !session.classes().isMain(name)) {
                return bytes;
            }
            return isEdited ? watch.apply(name, bytes) : watched.computeIfAbsent(bytes, key -> watch.apply(name, key));
        };
    }

    private Map<String, byte[]> guard(Map<String, byte[]> classes) {
        Map<String, byte[]> instrumented = new HashMap<>();
        classes.forEach((name, bytes) -> instrumented.put(name, guard(name, bytes)));
        return instrumented;
    }

    private byte[] guard(String owner, byte[] bytes) {
        return Instrumenter.guard(bytes, (name, descriptor) ->
                target != null && target.owner.equals(owner) && target.is(name, descriptor)
                        ? probe : Instrumenter.NO_PROBE);
    }
}
