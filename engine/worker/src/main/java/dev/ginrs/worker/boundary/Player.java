package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.inputs.Builder;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Generics;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.runtime.Guard;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Type;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plays scripts on one version. Its static fields last from one script to the next, as they would in a program. */
final class Player {
    private static final int MOST_OBSERVERS = 24;

    final Side side;
    private final Boundary boundary;
    private final Generics generics = new Generics();
    private final Unsteady unsteady;

    /** These are the methods that do not do the same in every run. */
    static final class Unsteady {
        /** They are left out. */
        final Set<ExecutableRef> inResult = new HashSet<>();
        /** The numbers that they print, such as times, are not compared. */
        final Set<ExecutableRef> inOutput = new HashSet<>();
    }

    Player(Side side, Boundary boundary, Unsteady unsteady) {
        this.side = side;
        this.boundary = boundary;
        this.unsteady = unsteady;
    }

    /** {@code observers} gives the steps that look at what the script has left. */
    Run play(Script script, long stepLimit, Function<Run, List<Recipe>> observers) {
        return play(script, stepLimit, observers, (values, step) -> step.run());
    }

    /** {@code around} takes each step, given the values so far. */
    Run play(Script script, long stepLimit, Function<Run, List<Recipe>> observers, Around around) {
        Run run = new Run(script);
        run.seen = side.watch(stepLimit, true, seen -> {
            script.setting.apply.run();
            Builder builder = new Builder(side.loader, side.rebuilder, script.length() + 2 * MOST_OBSERVERS);
            BitSet unusable = new BitSet();
            int rounds = 0;
            for (int i = 0; i < run.script.length() && !Guard.tripped(); i++) {
                Run.Step step = new Run.Step();
                int index = i;
                seen.trace.beginCall();
                int hits = seen.trace.changedHits();
                around.take(builder.roots, () -> take(run.script, index, builder, unusable, step));
                if (Guard.tripped()) {
                    break;
                }
                step.reachesChange = seen.trace.changedHits() > hits;
                builder.roots[i] = step.value;
                unusable.set(i, !step.returns);
                run.steps.add(step);
                // An element that was taken out has yet to be looked at.
                if (i == run.script.length() - 1 && (rounds == 0 || rounds == 1 && takesElement(run, script))) {
                    rounds++;
                    observers.apply(run).stream()
                            .limit(MOST_OBSERVERS)
                            .forEach(observer -> run.script = run.script.then(observer));
                }
            }
        });
        return run;
    }

    private static boolean takesElement(Run run, Script given) {
        return run.script.steps.stream().skip(given.length()).anyMatch(Caller::takesElement);
    }

    private void take(Script script, int index, Builder builder, BitSet unusable, Run.Step step) {
        Recipe recipe = script.steps.get(index);
        if (Script.variablesIn(recipe).anyMatch(unusable::get)
                || unsteady.inResult.contains(Script.calleeOf(recipe))) {
            return;
        }
        try {
            Object[] parts = builder.buildParts(recipe);
            requireDeclaredElements(recipe, parts);
            step.value = Caller.asDeclared(builder.assemble(recipe, parts), recipe);
            step.result = "returns " + Appearance.of(step.value, boundary);
            step.returns = true;
            dropIterators(script, index, builder.roots, unusable);
        } catch (InvocationTargetException e) {
            step.thrown = e.getCause();
            step.result = "throws " + Appearance.of(step.thrown, boundary);
            // Few classes promise anything of an object whose call has failed. Static state must still be sound.
            Script.variablesIn(recipe).forEach(unusable::set);
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError e) {
            step.result = "cannot be given its input, or gives a value that cannot be read";
            step.doesNotFit = e instanceof IllegalArgumentException && step.value == null;
        } catch (Error stopped) {
            // The guard or a hook has ended the run, and the side knows why.
            step.result = "is stopped";
        }
        String output = side.takeOutput();
        step.output = unsteady.inOutput.contains(Script.calleeOf(recipe)) ? output.replaceAll("\\d+", "0") : output;
    }

    /** A variable fits a parameter by its class alone, which says nothing of what it holds. */
    private void requireDeclaredElements(Recipe call, Object[] parts) throws ReflectiveOperationException {
        for (int i = 0; i < parts.length && Script.calleeOf(call) != null; i++) {
            boolean isContainer = parts[i] instanceof Collection || parts[i] instanceof Map;
            if (isContainer && parts[i].getClass().getName().startsWith("java.util.")) {
                List<Type> types = Types.parameters(Script.calleeOf(call).in(side.loader));
                int parameter = i - (parts.length - types.size());
                if (parameter >= 0 && !generics.holdsOnlyDeclared(parts[i], types.get(parameter))) {
                    throw new IllegalArgumentException("an element has the wrong type");
                }
            }
        }
    }

    /** Nothing is promised of an iterator whose collection has been cleared, and it may end instead of throwing. */
    private static void dropIterators(Script script, int index, Object[] values, BitSet unusable) {
        Recipe step = script.steps.get(index);
        if (step.kind == Recipe.Kind.CALLED && Script.calleeOf(step).name.equals("clear")) {
            IntStream.range(0, index)
                    .filter(i -> values[i] instanceof Iterator && script.steps.get(i).parts.contains(step.parts.get(0)))
                    .forEach(unusable::set);
        }
    }

    interface Around {
        void take(Object[] values, Runnable step) throws Unrecordable;
    }
}
