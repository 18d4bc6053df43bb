package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.inputs.Scalars;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Finds a smaller input that shows the same thing. */
public final class Shrinker {
    private static final int MOST_TRIALS = 3000;

    private Shrinker() {
    }

    public static Input shrink(Input start, Predicate<Input> stillShows, BooleanSupplier hasTime) {
        Input best = start;
        int trials = 0;
        for (Iterator<Input> candidates = smaller(best).iterator();
                candidates.hasNext() && trials < MOST_TRIALS && hasTime.getAsBoolean(); trials++) {
            Input candidate = candidates.next();
            if (candidate.size() < best.size() && stillShows.test(candidate)) {
                best = candidate;
                candidates = smaller(best).iterator();
            }
        }
        return best;
    }

    private static List<Input> smaller(Input input) {
        List<Input> found = new ArrayList<>();
        found.add(new Input(input.prelude, input.roots, JvmDefault.NONE));
        Recipe prelude = new Recipe(Recipe.Kind.COLLECTION, null, null, input.prelude);
        smaller(prelude).forEach(fewer -> found.add(input.withPrelude(fewer.parts)));
        for (int i = 0; i < input.roots.size(); i++) {
            found.add(input.withRoot(i, input.roots.get(i).inUsualContainer()));
            for (Recipe root : smaller(input.roots.get(i))) {
                found.add(input.withRoot(i, root));
            }
        }
        return found;
    }

    public static List<Recipe> smaller(Recipe recipe) {
        List<Recipe> found = new ArrayList<>();
        if (recipe.kind == Recipe.Kind.LITERAL) {
            smallerLiterals(recipe.value).forEach(value -> found.add(Recipe.literal(value)));
        } else if (recipe.kind == Recipe.Kind.USED) {
            found.add(recipe.parts.get(0));
        } else if (recipe.isSequence() || recipe.kind == Recipe.Kind.MAP) {
            int width = recipe.isSequence() ? 1 : 2;
            for (int[] cut : cuts(recipe.parts.size() / width)) {
                List<Recipe> rest = new ArrayList<>(recipe.parts);
                rest.subList(cut[0] * width, cut[1] * width).clear();
                found.add(recipe.with(rest));
            }
        }
        for (int i = 0; i < Math.min(recipe.parts.size(), 16); i++) {
            for (Recipe part : smaller(recipe.parts.get(i))) {
                found.add(recipe.with(i, part));
            }
        }
        return found;
    }

    private static List<Object> smallerLiterals(Object value) {
        List<Object> found = new ArrayList<>();
        if (value instanceof String) {
            String text = (String) value;
            for (int[] cut : cuts(text.length())) {
                found.add(text.substring(0, cut[0]) + text.substring(cut[1]));
            }
            for (int i = 0; i < Math.min(text.length(), 16); i++) {
                found.add(text.substring(0, i) + 'a' + text.substring(i + 1));
            }
        } else if (value instanceof Number) {
            long whole = ((Number) value).longValue();
            for (long near : new long[] {0, Long.signum(whole), whole >> 8, whole / 2, whole}) {
                found.add(Scalars.as(value.getClass(), near));
            }
        }
        return found;
    }

    /** Ranges to leave out: everything, each half, each quarter, and so on down to 64 pieces. */
    private static List<int[]> cuts(int length) {
        List<int[]> cuts = new ArrayList<>();
        for (int width = length; width > 0 && length / width <= 64; width /= 2) {
            for (int start = 0; start < length; start += width) {
                cuts.add(new int[] {start, Math.min(length, start + width)});
            }
        }
        return cuts;
    }
}
