package dev.ginrs.worker.behaviour;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.behaviour.code.Rules;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The classes of the changed files, before and after, from the same compiler. */
public final class Change {
    boolean proved;

    public Map<String, byte[]> before;
    public Map<String, byte[]> after;
    Set<String> edited;
    /** Every edit is a rewrite. */
    public boolean byRules;
    private boolean mergesCopies;

    private transient Program original;
    private transient Program variant;

    public Program original() {
        if (original == null) {
            original = new Program(before, Session.current().classes());
        }
        return original;
    }

    public Program variant() {
        if (variant == null) {
            variant = new Program(after, Session.current().classes());
        }
        return variant;
    }

    /** Returns the method's two versions, the original first, or null unless both versions have it. */
    List<Evidence> evidence(MethodRef target) {
        String owner = target.owner.replace('.', '/');
        Body before = original().declared(owner, target.name, target.descriptor);
        Body after = variant().declared(owner, target.name, target.descriptor);
        return before == null || after == null ? null : Evidence.of(before, after, this::setsGoals);
    }

    /** A method that a rewrite adds is the rule's own tested text, so inputs need not take it every way. */
    public boolean setsGoals(Body body) {
        return !(byRules && original().lacks(body));
    }

    /** Says why no run could vouch for the change, or returns null. */
    String forbidden() {
        Rules rules = new Rules(original(), variant(), proved);
        return (mergesCopies ? rules.firstBrokenByMerging() : rules.firstBroken(edited))
                .map("the edit "::concat).orElse(null);
    }
}
