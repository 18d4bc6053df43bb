package dev.ginrs.worker.timing;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.run.Statics;
import dev.ginrs.worker.calls.Unrecordable;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** The static fields that a method may use, as they were before its first call. */
final class StaticMemory {
    private final Set<String> fields;
    private final Statics statics;

    /** {@code classes} are those that replace the build's in the loader of {@code replays}. */
    StaticMemory(Replays replays, Map<String, byte[]> classes, MethodRef method) {
        Body body = Body.of(classes, method);
        fields = body == null ? Collections.emptySet() : body.staticState();
        statics = new Statics(replays.loader);
        fields.forEach(statics::touch);
    }

    boolean hasChanged() throws Unrecordable {
        return !statics.changed().isEmpty();
    }

    void forget() {
        try {
            statics.restore();
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        fields.forEach(statics::touch);
    }
}
