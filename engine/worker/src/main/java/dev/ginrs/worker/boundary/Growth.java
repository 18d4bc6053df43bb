package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import java.util.Collections;
import java.util.Random;

/** Makes the inputs of a script larger. */
final class Growth {
    private static final int GROWN_LENGTH = 6000;
    private static final int GROWN_CALLS = 200;

    private Growth() {
    }

    /** Repeats a piece of a text, the elements of a collection, or an earlier call. */
    static Script ofOnePiece(Script script, Random random) {
        int index = random.nextInt(script.length());
        Recipe step = script.steps.get(index);
        if (index < script.length() - 1 && step.kind == Recipe.Kind.CALLED && random.nextBoolean()) {
            return script.inserting(index, Lists.generate(GROWN_CALLS, number -> distinct(step, number)));
        }
        return script.with(index, grown(step, random));
    }

    private static Recipe grown(Recipe recipe, Random random) {
        if (recipe.kind == Recipe.Kind.LITERAL && recipe.value instanceof String && !recipe.value.equals("")) {
            String text = (String) recipe.value;
            int from = random.nextInt(3) == 0 ? 0 : random.nextInt(text.length());
            int to = from == 0 && random.nextBoolean()
                    ? text.length()
                    : from + 1 + random.nextInt(Math.min(text.length() - from, random.nextBoolean() ? 3 : 60));
            String piece = text.substring(from, to);
            return Recipe.literal(text.substring(0, from)
                    + String.join("", Collections.nCopies(1 + GROWN_LENGTH / piece.length(), piece))
                    + text.substring(to));
        } else if (recipe.parts.isEmpty()) {
            return recipe;
        } else if (recipe.isSequence() || recipe.kind == Recipe.Kind.MAP) {
            return repeated(recipe, 1 + 2 * GROWN_CALLS / recipe.parts.size());
        }
        int index = random.nextInt(recipe.parts.size());
        return recipe.with(index, grown(recipe.parts.get(index), random));
    }

    /** Repeats the largest texts and collections as wholes, which keeps their shape. */
    static Script ofWholes(Script script, int times) {
        long largest = script.steps.stream().flatMap(Script::partsOf).filter(Growth::hasLength)
                .mapToLong(part -> part.size).max().orElse(0);
        return new Script(Lists.map(script.steps, step -> withWholes(step, largest / 2, times)), script.setting);
    }

    private static Recipe withWholes(Recipe recipe, long leastSize, int times) {
        if (hasLength(recipe) && recipe.size >= leastSize) {
            return repeated(recipe, times);
        }
        return recipe.with(Lists.map(recipe.parts, part -> withWholes(part, leastSize, times)));
    }

    private static boolean hasLength(Recipe recipe) {
        return recipe.kind == Recipe.Kind.LITERAL ? recipe.value instanceof String
                : recipe.isSequence() || recipe.kind == Recipe.Kind.MAP;
    }

    private static Recipe repeated(Recipe recipe, int times) {
        int size = recipe.parts.size();
        return recipe.kind == Recipe.Kind.LITERAL
                ? Recipe.literal(String.join("", Collections.nCopies(times, (String) recipe.value)))
                : recipe.with(Lists.generate(size * times, i -> distinct(recipe.parts.get(i % size), i / size)));
    }

    /** Tells copies apart, so that a set or a map grows with them. */
    private static Recipe distinct(Recipe recipe, int number) {
        if (recipe.kind == Recipe.Kind.LITERAL && number > 0) {
            return recipe.value instanceof String ? Recipe.literal(recipe.value + Integer.toString(number))
                    : recipe.value instanceof Integer ? Recipe.literal((Integer) recipe.value + number) : recipe;
        }
        return recipe.parts.isEmpty() ? recipe : recipe.with(Lists.map(recipe.parts, part -> distinct(part, number)));
    }
}
