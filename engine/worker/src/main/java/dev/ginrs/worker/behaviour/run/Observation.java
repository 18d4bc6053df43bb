package dev.ginrs.worker.behaviour.run;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** What one version did with one input. */
public final class Observation {
    public static final String ENDING = "ending";
    /** These are the calls that no run can look behind. A difference here is a doubt, not a proof. */
    public static final String EFFECTS = "effects";
    private static final int MOST_STEPS_A_NANO = 4;

    /** This is a clause for each thing that is compared, such as "returns 3". */
    public final Map<String, String> facets = new LinkedHashMap<>();
    /** This is why there is nothing to compare, as a clause such as "does not end"; or null. */
    public String failure;
    /** The failure is the call's own doing, and not that of an earlier call or a limit of this check. */
    public boolean misbehaved;
    /** This is a new object whose behaviour the facets do not show, or null. */
    public String opaque;
    public long steps;
    long nanos;
    public Trace trace;

    public List<String> effects;
    /** These facets show fields of the project's classes, which no caller sees as such. */
    public final Set<String> privateFacets = new HashSet<>();

    void notePrivacy(String facet, Description description) {
        if (description.showedFields) {
            privateFacets.add(facet);
        }
    }

    /** Work in the JDK takes no steps, and another version may do that work in its own code just as quickly. */
    public long stepsInItsTime() {
        return nanos * MOST_STEPS_A_NANO;
    }

    public boolean returns() {
        return failure == null && facets.getOrDefault(ENDING, "").startsWith("returns");
    }

    /** Returns the facets in which the two differ, the ending first. */
    public Set<String> differences(Observation other) {
        if (failure != null || other.failure != null) {
            return Objects.equals(failure, other.failure) ? Collections.emptySet() : Collections.singleton(ENDING);
        }
        Set<String> names = new LinkedHashSet<>(facets.keySet());
        names.addAll(other.facets.keySet());
        names.removeIf(name -> Objects.equals(facets.get(name), other.facets.get(name)));
        if (!effects.equals(other.effects)) {
            names.add(EFFECTS);
        }
        return names;
    }

    /** Returns a clause that says what it did in a facet where the other did something else. */
    public String tell(String facet, Observation other) {
        if (failure != null) {
            return failure;
        } else if (!facet.equals(EFFECTS)) {
            return facets.getOrDefault(facet, "leaves " + facet + " as it was");
        }
        return IntStream.range(0, effects.size())
                .filter(i -> i >= other.effects.size() || !effects.get(i).equals(other.effects.get(i)))
                .mapToObj(i -> "goes on to " + effects.get(i)).findFirst().orElse("does no more");
    }
}
