package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the calls that two versions make on collections that {@linkplain Sharing#PERHAPS may be shared}. What was
 * one step for other threads must stay one. Code that already took several steps needs its caller's lock either way.
 */
public final class Atomicity {
    private final Map<String, List<String>> before;
    private final Map<String, List<String>> after;

    public Atomicity(Body original, Body variant) {
        Predicate<Value> mayBeShared = value -> Sharing.of(value) == Sharing.PERHAPS;
        before = CollectionCalls.of(original, variant.program, mayBeShared);
        after = CollectionCalls.of(variant, original.program, mayBeShared);
    }

    /** Whether the class, by its binary name, is a collection that is made for sharing. */
    public static boolean isThreadSafe(String className) {
        return Trait.THREAD_SAFE.includesClass(className);
    }

    /** A collection whose calls differ in any way. */
    public Optional<String> changed() {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(name -> !Objects.equals(before.get(name), after.get(name))).findFirst();
    }

    /** Gives a reason that completes "the edit ...", or null if all is well. */
    String problem() {
        return before.keySet().stream()
                .filter(name -> isSplit(name, before.get(name), after.getOrDefault(name, Collections.emptyList())))
                .map(name -> "takes several steps on " + name + " where the original takes one, and other threads may"
                        + " share that collection").findFirst().orElse(null);
    }

    private static boolean isSplit(String name, List<String> old, List<String> now) {
        List<String> dropped = new ArrayList<>(old);
        List<String> added = now.stream().filter(call -> !dropped.remove(call)).collect(Collectors.toList());
        if (dropped.isEmpty()) {
            added.removeIf(call -> CollectionCalls.is(call, Trait.ASKS_SIZE));
            // A second lookup may get another answer than the first.
            if (added.stream().anyMatch(call -> CollectionCalls.is(call, Trait.LOOKS_UP))) {
                return true;
            }
        }
        boolean walks = added.stream().anyMatch(CollectionCalls::isWalk);
        // A loop over indexes outlasts a list that grows, which a field's may and an argument seldom does.
        boolean indexes = name.startsWith("argument") && old.contains("get" + CollectionCalls.REPEATED);
        if (walks && !indexes && old.stream().noneMatch(CollectionCalls::isWalk)) {
            return true;
        } else if (old.size() == 1 && !isRepeated(old.get(0))) {
            return !added.isEmpty() && (now.size() > 1 || isRepeated(now.get(0)));
        }
        return dropped.stream().filter(call -> CollectionCalls.is(call, Trait.COMPOUND)).anyMatch(whole -> walks
                || added.size() > 1 || !isRepeated(whole) && added.stream().anyMatch(Atomicity::isRepeated));
    }

    private static boolean isRepeated(String call) {
        return call.endsWith(CollectionCalls.REPEATED);
    }
}
