package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.CollectionCalls;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Replies with the arguments and fields that only the variant copies or goes through. It runs nothing. */
public final class FindWalks implements Operation {
    private MethodRef method;
    private Map<String, byte[]> original;
    private Map<String, byte[]> variant;

    @Override
    public List<String> run(Channel channel) {
        Body before = Body.of(original, method);
        Body after = Body.of(variant, method);
        return before == null || after == null ? Collections.emptyList() : CollectionCalls.newlyWalked(before, after);
    }
}
