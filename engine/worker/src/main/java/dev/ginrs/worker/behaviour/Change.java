package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.behaviour.code.Rules;
import java.util.Map;
import java.util.Set;

/** The classes of the changed files, before and after, from the same compiler. */
final class Change {
    boolean proved;

    private Map<String, byte[]> before;
    private Map<String, byte[]> after;
    private Set<String> edited;
    private boolean mergesCopies;

    private transient Program original;
    private transient Program variant;

    Program original() {
        if (original == null) {
            original = new Program(before, Session.current().classes());
        }
        return original;
    }

    Program variant() {
        if (variant == null) {
            variant = new Program(after, Session.current().classes());
        }
        return variant;
    }

    /** Why no run could vouch for it, or null. */
    String forbidden() {
        Rules rules = new Rules(original(), variant(), proved);
        return (mergesCopies ? rules.firstBrokenByMerging() : rules.firstBroken(edited))
                .map("the edit "::concat).orElse(null);
    }
}
