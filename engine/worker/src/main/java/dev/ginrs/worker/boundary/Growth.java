package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One way to make the input of a script larger: by repeating a piece of a text, some elements, or an earlier call. */
final class Growth {
    private static final int GROWN_LENGTH = 6000;
    private static final int GROWN_CALLS = 200;
    private static final int DEEPEST = 800;
    private static final Pattern OPENING = Pattern.compile("<(\\w+)[^<>]*>|!?\\[|[({]");
    private static final List<Pattern> PIECES = Lists.map(
            Arrays.asList("(?s).+", "(?s).", ".*\\n", "\\S+\\s*", "[^,;]*[,;]", "(?s)<(\\w+)\\b.{0,200}?</\\1>"),
            Pattern::compile);

    private final long seed;
    private final Script script;

    Growth(long seed, Script script) {
        this.seed = seed;
        this.script = script;
    }

    /** Grows the same part each time, to a share of the full size. */
    Script at(double size) {
        Random random = new Random(seed);
        int index = random.nextInt(script.length());
        Recipe step = script.steps.get(index);
        if (index < script.length() - 1 && step.kind == Recipe.Kind.CALLED && random.nextInt(3) == 0) {
            return script.inserting(index, Lists.generate((int) (size * GROWN_CALLS), it -> distinct(step, it)));
        }
        index = larger(script.steps, random);
        return script.with(index, grown(script.steps.get(index), size, random));
    }

    /** Draws a position, and favours the recipes that hold the most. */
    private static int larger(List<Recipe> recipes, Random random) {
        return random.ints(3, 0, recipes.size()).reduce((one, other) ->
                recipes.get(one).size >= recipes.get(other).size ? one : other).orElse(0);
    }

    private static Recipe grown(Recipe recipe, double size, Random random) {
        if (recipe.kind == Recipe.Kind.LITERAL && recipe.value instanceof String && !recipe.value.equals("")) {
            String text = (String) recipe.value;
            String nested = random.nextInt(4) == 0 ? nested(text, (int) (size * DEEPEST), random) : null;
            return Recipe.literal(nested != null ? nested : longer(text, (int) (size * GROWN_LENGTH), random));
        } else if (recipe.parts.isEmpty()) {
            return recipe;
        } else if (recipe.isSequence() || recipe.kind == Recipe.Kind.MAP) {
            return repeated(recipe, 1 + (int) (2 * size * GROWN_CALLS) / recipe.parts.size());
        }
        int index = larger(recipe.parts, random);
        return recipe.with(index, grown(recipe.parts.get(index), size, random));
    }

    /** Repeats the whole, a character, a line, a word, an item or an element, or else any short piece. */
    private static String longer(String text, int length, Random random) {
        MatchResult piece = random.nextInt(4) == 0 ? null : anyMatch(Lists.pick(PIECES, random), text, random);
        int from = piece != null ? piece.start() : random.nextInt(text.length());
        int to = piece != null ? piece.end()
                : from + 1 + random.nextInt(Math.min(text.length() - from, random.nextBoolean() ? 3 : 60));
        return text.substring(0, to) + times(text.substring(from, to), length / (to - from)) + text.substring(to);
    }

    /** Repeats a bracket or a tag together with the next one that closes it. Returns null if there is none. */
    private static String nested(String text, int depth, Random random) {
        MatchResult opening = anyMatch(OPENING, text, random);
        if (opening == null) {
            return null;
        }
        String closing = opening.group(1) != null ? "</" + opening.group(1) + ">"
                : String.valueOf("])}".charAt("[({".indexOf(text.charAt(opening.end() - 1))));
        int end = text.indexOf(closing, opening.end());
        return end < 0 ? null : text.substring(0, opening.start()) + times(opening.group(), depth)
                + text.substring(opening.start(), end) + times(closing, depth) + text.substring(end);
    }

    private static MatchResult anyMatch(Pattern pattern, String text, Random random) {
        List<MatchResult> all = new ArrayList<>();
        Matcher matcher = pattern.matcher(text).region(0, Math.min(text.length(), GROWN_LENGTH));
        while (matcher.find()) {
            all.add(matcher.toMatchResult());
        }
        return all.isEmpty() ? null : Lists.pick(all, random);
    }

    private static String times(String text, int count) {
        return String.join("", Collections.nCopies(count, text));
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
                ? Recipe.literal(times((String) recipe.value, times))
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
