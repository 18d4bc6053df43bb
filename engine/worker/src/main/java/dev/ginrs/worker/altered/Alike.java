package dev.ginrs.worker.altered;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Behaviour is compared on what javac makes. That speaks for the build's classes only if the build adds the same to
 * both versions, and both use what it alters equally. The reply says how they differ, and is null if they do not.
 */
public final class Alike implements Operation {
    private Map<String, byte[]> original;
    private Map<String, byte[]> patched;
    private Map<String, byte[]> built;
    private Map<String, byte[]> builtPatched;

    @Override
    public String run(Channel channel) {
        Uses before = new Uses(original);
        Uses after = new Uses(patched);
        Uses builtBefore = new Uses(built);
        Uses builtAfter = new Uses(builtPatched);
        Set<String> altered = alteredMethods(before, builtBefore);
        altered.addAll(alteredMethods(after, builtAfter));
        String called = firstDifference(before.total(altered::contains), after.total(altered::contains));
        if (called != null) {
            return "it changes the calls of " + called + ", which the build alters after javac";
        }
        String added = firstDifference(added(before, builtBefore), added(after, builtAfter));
        return added == null ? null : "the build alters it in another way than the original, as to uses of " + added;
    }

    private static Set<String> alteredMethods(Uses compiled, Uses built) {
        Set<String> altered = new TreeSet<>(compiled.byMethod.keySet());
        altered.removeIf(method -> compiled.byMethod.get(method).equals(built.byMethod.get(method)));
        return altered;
    }

    /** Uses of the JDK are passed over, since another compiler makes others. */
    private static Map<String, Integer> added(Uses compiled, Uses built) {
        Predicate<String> isOwn = member -> !member.startsWith("java.");
        Map<String, Integer> added = built.total(isOwn);
        compiled.total(isOwn).forEach((member, count) -> added.merge(member, -count, Integer::sum));
        added.values().removeIf(count -> count == 0);
        return added;
    }

    private static String firstDifference(Map<String, Integer> one, Map<String, Integer> other) {
        Set<String> members = new TreeSet<>(one.keySet());
        members.addAll(other.keySet());
        return members.stream().filter(member -> !Objects.equals(one.get(member), other.get(member)))
                .map(member -> member.substring(0, member.lastIndexOf(' '))).findFirst().orElse(null);
    }
}
