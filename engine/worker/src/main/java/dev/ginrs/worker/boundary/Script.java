package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls that code outside the project could make, one after another. An alias stands for an earlier step's result. */
final class Script implements Serializable {
    static final Script EMPTY = new Script(Collections.emptyList(), JvmDefault.NONE);
    private static final int LARGE_NUMBER = 200;

    final List<Recipe> steps;
    final transient JvmDefault setting;

    Script(List<Recipe> steps, JvmDefault setting) {
        this.steps = steps;
        this.setting = setting;
    }

    static Recipe variable(int step) {
        return new Recipe(Recipe.Kind.ALIAS, null, step);
    }

    /** Streams a recipe and all the recipes within it. */
    static Stream<Recipe> partsOf(Recipe recipe) {
        return Stream.concat(Stream.of(recipe), recipe.parts.stream().flatMap(Script::partsOf));
    }

    static IntStream variablesIn(Recipe recipe) {
        return partsOf(recipe).filter(part -> part.kind == Recipe.Kind.ALIAS).mapToInt(part -> (Integer) part.value);
    }

    static Recipe renumbered(Recipe recipe, IntUnaryOperator number) {
        return recipe.kind == Recipe.Kind.ALIAS
                ? variable(number.applyAsInt((Integer) recipe.value))
                : recipe.parts.isEmpty()
                        ? recipe
                        : recipe.with(Lists.map(recipe.parts, part -> renumbered(part, number)));
    }

    /** Returns the method or constructor that a step calls, or null if it only makes a value. */
    static ExecutableRef calleeOf(Recipe step) {
        return step.value instanceof ExecutableRef ? (ExecutableRef) step.value : null;
    }

    int length() {
        return steps.size();
    }

    long size() {
        return steps.stream().mapToLong(step -> step.size + 8).sum() + (setting == JvmDefault.NONE ? 0 : 1);
    }

    boolean hasLargeNumber() {
        return steps.stream()
                .flatMap(step -> step.parts.stream())
                .anyMatch(part -> part.kind == Recipe.Kind.LITERAL
                        && part.value instanceof Integer
                        && Math.abs((long) (Integer) part.value) > LARGE_NUMBER);
    }

    Recipe last() {
        return steps.get(length() - 1);
    }

    Script with(int index, Recipe step) {
        return new Script(Lists.with(steps, index, step), setting);
    }

    Script then(Recipe step) {
        List<Recipe> longer = new ArrayList<>(steps);
        longer.add(step);
        return new Script(longer, setting);
    }

    Script then(Script other) {
        List<Recipe> both = new ArrayList<>(steps);
        other.steps.forEach(step -> both.add(renumbered(step, number -> number + length())));
        return new Script(both, other.setting);
    }

    /** Puts steps, which may use one another's results, before the step at an index. */
    Script inserting(int index, List<Recipe> more) {
        List<Recipe> all = new ArrayList<>(steps.subList(0, index));
        all.addAll(more);
        steps.subList(index, length())
                .forEach(step -> all.add(renumbered(step, it -> it < index ? it : it + more.size())));
        return new Script(all, setting);
    }

    /** Keeps the wanted steps, but for those that need the result of one that goes. */
    Script keeping(IntPredicate isWanted) {
        Map<Integer, Integer> numbers = new HashMap<>();
        List<Recipe> kept = new ArrayList<>();
        for (int i = 0; i < length(); i++) {
            if (isWanted.test(i) && variablesIn(steps.get(i)).allMatch(numbers::containsKey)) {
                numbers.put(i, kept.size());
                kept.add(renumbered(steps.get(i), numbers::get));
            }
        }
        return new Script(kept, setting);
    }

    /** Ends with one step, and keeps of the earlier ones those that make or may change what it uses. */
    Script leadingTo(int last, IntPredicate mayChange) {
        BitSet needed = new BitSet();
        needed.set(last);
        for (int count = 0; count < needed.cardinality(); ) {
            count = needed.cardinality();
            for (int i = last; i >= 0; i--) {
                if (needed.get(i) || mayChange.test(i) && variablesIn(steps.get(i)).anyMatch(needed::get)) {
                    needed.set(i);
                    variablesIn(steps.get(i)).forEach(needed::set);
                }
            }
        }
        return keeping(needed::get);
    }

    @Override
    public int hashCode() {
        return Objects.hash(steps, setting);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Script && steps.equals(((Script) other).steps) && setting == ((Script) other).setting;
    }
}
