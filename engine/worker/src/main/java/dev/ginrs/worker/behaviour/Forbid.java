package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;

/** Replies with the reason why a change can never be accepted, or with null. It runs none of the project's code. */
public final class Forbid implements Operation {
    private Change change;

    @Override
    public String run(Channel channel) {
        return change.forbidden();
    }
}
