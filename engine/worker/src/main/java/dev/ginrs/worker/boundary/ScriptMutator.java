package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.inputs.ValueMutator;
import dev.ginrs.worker.behaviour.run.Operands;
import dev.ginrs.worker.behaviour.run.Values;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes new scripts from earlier ones: it varies their values, and adds, repeats and drops calls. */
final class ScriptMutator {
    private static final int LONGEST = 12;
    private static final int LARGEST = 60_000;
    private static final int OBSERVED_OBJECTS = 3;
    private static final int OBSERVERS = 4;
    private static final int MOST_SOURCES = 24;

    private final Callables callables;
    private final ValueMutator values;
    private final Random random;
    /** By class, these are scripts whose last step gives an object of it. */
    private final Map<Class<?>, List<Script>> sources = new LinkedHashMap<>();

    ScriptMutator(Callables callables, ValueMutator values, Random random) {
        this.callables = callables;
        this.values = values;
        this.random = random;
    }

    /** Keeps the objects and the values of a run, to be used wherever their types fit. */
    void learn(Run run) {
        for (int i = 0; i < run.steps.size(); i++) {
            Object value = run.steps.get(i).value;
            if (value != null && Classes.isMain(value.getClass())) {
                List<Script> known = sources.computeIfAbsent(value.getClass(), key -> new ArrayList<>());
                Script source = run.script.leadingTo(i, step -> changes(run, step));
                if (known.size() < MOST_SOURCES && source.length() < LONGEST && !known.contains(source)) {
                    known.add(source);
                } else if (source.length() < LONGEST && random.nextInt(MOST_SOURCES) == 0) {
                    known.set(random.nextInt(known.size()), source);
                }
            }
            Recipe step = run.script.steps.get(i);
            Stream.concat(Stream.of(step), step.parts.stream())
                    .filter(part -> !Script.variablesIn(part).findAny().isPresent()
                            && part.kind != Recipe.Kind.CALLED
                            && part.kind != Recipe.Kind.MADE
                            && part.size < LARGEST / 20)
                    .forEach(part -> values.generator.learn(part, values.generator.classOf(part)));
        }
    }

    /** Gives steps that look at the last objects of a run, since a difference of state counts only once it shows. */
    List<Recipe> observers(Run run) {
        List<Recipe> observers = new ArrayList<>();
        List<Recipe> uses = new ArrayList<>();
        Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int i = run.steps.size() - 1; i >= 0 && objects.size() < 2 * OBSERVED_OBJECTS; i--) {
            Object value = run.steps.get(i).value;
            if (Values.isPlain(value) || value instanceof Enum || !objects.add(value)) {
                continue;
            }
            List<Recipe> receiver = Arrays.asList(Script.variable(i));
            List<Method> getters = Lists.filter(
                    callables.on(value.getClass()),
                    method -> method.getParameterCount() == 0
                            && method.getReturnType() != void.class
                            && !method.getName().equals("hashCode"));
            observers.addAll(
                    Classes.isMain(value.getClass()) && !(value instanceof Collection)
                                    && callables.boundary.fieldsOf(value.getClass()).isEmpty()
                            ? Collections.emptyList()
                            : receiver);
            if (callables.resolve(run.script.steps.get(i)).map(Executable::getDeclaringClass)
                    .filter(owner -> Classes.isMain(owner) || owner == Iterable.class).isPresent()) {
                uses.addAll(Caller.usesOf(value, receiver, random));
            }
            getters.stream()
                    .filter(method -> method.getName().matches("toString|toArray|next"))
                    .forEach(method -> observers.add(Recipe.call(method, receiver)));
            for (int count = 0;
                    count < OBSERVERS
                            && objects.size() <= OBSERVED_OBJECTS
                            && Classes.isMain(value.getClass())
                            && !getters.isEmpty();
                    count++) {
                observers.add(Recipe.call(Lists.pick(getters, random), receiver));
            }
        }
        // These come last, since they change what they look at.
        observers.addAll(uses);
        return observers;
    }

    /** Makes a script that calls one of the methods nearest to the change. It is empty if this attempt gave none. */
    Script invent() {
        return attempt(() -> callEntry(new Draft(Script.EMPTY, new ArrayList<>())));
    }

    /** {@code comparisons} are those that the parent's run made. */
    Script vary(Run parent, List<Operands> comparisons) {
        return attempt(() -> {
            Draft draft = new Draft(
                    parent.script, Lists.map(parent.steps, step -> step.value == null ? null : step.value.getClass()));
            int last = random.nextInt(parent.steps.size());
            if (random.nextInt(4) > 0 || parent.script.length() > LONGEST) {
                int[] reaching = IntStream.range(0, parent.steps.size())
                        .filter(i -> parent.steps.get(i).reachesChange)
                        .toArray();
                draft.shorten(
                        reaching.length == 0 ? last : showing(parent, reaching[random.nextInt(reaching.length)]),
                        parent);
            }
            do {
                values.aimAt(comparisons);
                varyOnce(draft);
            } while (!values.isSteering() && random.nextInt(5) < 2);
            return draft;
        });
    }

    /** Finds the step that tells most about what another has made, as rendering does of a parsed tree. */
    private int showing(Run run, int step) {
        BitSet affected = new BitSet();
        affected.set(step);
        Script.variablesIn(run.script.steps.get(step)).filter(variable -> changes(run, step)).forEach(affected::set);
        int best = step;
        for (int i = step + 1; i < run.steps.size(); i++) {
            if (Script.variablesIn(run.script.steps.get(i)).anyMatch(affected::get)) {
                affected.set(i);
                boolean isFuller = !(run.steps.get(best).value instanceof String)
                        || run.outcome(i).length() > run.outcome(best).length();
                best = run.steps.get(i).value instanceof String && isFuller ? i : best;
            }
        }
        return random.nextInt(8) == 0 ? step : best;
    }

    private Script attempt(Callable<Draft> work) {
        try {
            Script script = work.call().script;
            return script.size() < LARGEST && script.steps.stream().allMatch(callables::allows)
                    ? new Script(script.steps, values.drawDefault()) : Script.EMPTY;
        } catch (Exception | LinkageError noFittingValue) {
            return Script.EMPTY;
        }
    }

    private void varyOnce(Draft draft) throws ReflectiveOperationException {
        int index = random.nextInt(draft.script.length());
        int choice = values.isSteering() ? 0 : random.nextInt(22);
        if (choice < 11) {
            varyValue(draft);
        } else if (choice < 13) {
            callEntry(draft);
        } else if (choice < 15) {
            callOn(draft, index);
        } else if (choice < 19) {
            // A stale cache shows only to "read, change, read".
            Recipe read = random.nextBoolean() ? draft.script.last() : draft.script.steps.get(index);
            for (int count = random.nextInt(3); count > 0; count--) {
                callOn(draft, random.nextInt(draft.script.length()));
            }
            draft.add(random.nextInt(3) == 0 ? varied(read) : read, null);
        } else if (choice < 21) {
            // A second element brings out separators, and all that tells the first from the rest.
            Recipe step = draft.script.steps.get(index);
            draft.insert(index, random.nextBoolean() ? varied(step) : step);
        } else {
            Script shorter = draft.script.keeping(step -> step != index);
            draft.replace(shorter.length() == 0 ? draft.script : shorter);
        }
    }

    /** Larger values have more in them to vary. */
    private void varyValue(Draft draft) throws ReflectiveOperationException {
        int[] open = IntStream.range(0, draft.script.length()).filter(i -> Script.partsOf(draft.script.steps.get(i))
                .anyMatch(part -> part.kind != Recipe.Kind.ALIAS && Script.calleeOf(part) == null)).toArray();
        if (open.length > 0) {
            int one = open[random.nextInt(open.length)];
            int other = open[random.nextInt(open.length)];
            int index = draft.script.steps.get(one).size > draft.script.steps.get(other).size ? one : other;
            draft.script = draft.script.with(index, varied(draft.script.steps.get(index)));
        }
    }

    private Recipe varied(Recipe step) throws ReflectiveOperationException {
        Executable callee = callables.resolve(step).orElse(null);
        if (callee == null) {
            return step.kind == Recipe.Kind.ALIAS
                    ? step
                    : withoutUses(values.vary(step, values.generator.classOf(step), 0));
        }
        List<Type> types = typesOf(callee);
        int[] open = IntStream.range(0, types.size())
                .filter(i -> step.parts.get(i).kind != Recipe.Kind.ALIAS)
                .toArray();
        if (open.length == 0) {
            return step;
        }
        int index = open[random.nextInt(open.length)];
        Recipe part = step.parts.get(index);
        return step.with(
                index,
                Script.calleeOf(part) != null && random.nextBoolean()
                        ? varied(part)
                        : withoutUses(values.vary(part, types.get(index), 0)));
    }

    private Draft callEntry(Draft draft) {
        // The lower of two draws favours the nearest.
        int count = callables.entries.size();
        return call(
                draft,
                callables.entries.get(Math.min(random.nextInt(count), random.nextInt(count))),
                new ArrayList<>());
    }

    private void callOn(Draft draft, int variable) {
        Class<?> type = draft.classes.get(variable);
        List<Method> methods = type == null
                ? Collections.emptyList()
                : random.nextBoolean() && !callables.leadingOn(type).isEmpty()
                        ? callables.leadingOn(type)
                        : callables.on(type);
        if (!methods.isEmpty()) {
            call(draft, Lists.pick(methods, random), new ArrayList<>(Arrays.asList(Script.variable(variable))));
        }
    }

    /** {@code parts} holds the operands that are already chosen. */
    private Draft call(Draft draft, Executable callee, List<Recipe> parts) {
        List<Type> types = typesOf(callee);
        while (parts.size() < types.size()) {
            parts.add(operand(draft, types.get(parts.size())));
        }
        Class<?> result = Types.raw(Types.result(callee));
        draft.add(Recipe.call(callee, parts), result.isPrimitive() ? null : result);
        return draft;
    }

    /** An operand is an earlier result, the result of another script, or a new value. */
    private Recipe operand(Draft draft, Type type) {
        Class<?> raw = Types.raw(type);
        int[] fitting = IntStream.range(0, draft.classes.size()).filter(i -> draft.classes.get(i) != null
                && values.generator.generics.isAssignable(type, draft.classes.get(i))).toArray();
        boolean isProjects = Classes.isMain(raw);
        if (fitting.length > 0 && random.nextInt(8) < (isProjects ? 6 : 2)) {
            return Script.variable(fitting[random.nextInt(fitting.length)]);
        }
        List<Class<?>> known = Lists.filter(
                sources.keySet(),
                each -> raw.isAssignableFrom(each) && !sources.get(each).isEmpty());
        if (!known.isEmpty() && random.nextInt(8) < (isProjects ? 6 : 1)) {
            Class<?> chosen = Lists.pick(known, random);
            draft.replace(draft.script.then(Lists.pick(sources.get(chosen), random)), chosen);
            return Script.variable(draft.script.length() - 1);
        }
        Recipe value = withoutUses(values.generator.draw(type, 0));
        boolean isFixed = value.kind == Recipe.Kind.LITERAL
                || value.kind == Recipe.Kind.CONSTANT
                || value.kind == Recipe.Kind.CLASS;
        return isFixed ? value : draft.add(value, values.generator.classOf(value));
    }

    /** Lists the types of the receiver, if there is one, and of the parameters. */
    private static List<Type> typesOf(Executable callee) {
        List<Type> types = new ArrayList<>(Types.parameters(callee));
        if (callee instanceof Method && !Classes.isStatic(callee)) {
            types.add(0, callee.getDeclaringClass());
        }
        return types;
    }

    /** A script uses its objects in steps of their own, whose outcomes are compared. */
    private static Recipe withoutUses(Recipe recipe) {
        return recipe.kind == Recipe.Kind.USED ? withoutUses(recipe.parts.get(0))
                : recipe.parts.isEmpty() ? recipe : recipe.with(Lists.map(recipe.parts, ScriptMutator::withoutUses));
    }

    /** A call that gives nothing, or an object that the script already has, is made for what it changes. */
    static boolean changes(Run run, int step) {
        Object value = run.steps.get(step).value;
        return run.steps.get(step).returns
                && Script.calleeOf(run.script.steps.get(step)) != null
                && (value == null
                        || !Values.isPlain(value)
                                && run.steps.subList(0, step).stream().anyMatch(earlier -> earlier.value == value));
    }

    /** A script that is being changed, with the class of each step's result where that is known. */
    private static final class Draft {
        Script script;
        List<Class<?>> classes;

        Draft(Script script, List<Class<?>> classes) {
            this.script = script.keeping(step -> step < classes.size());
            this.classes = classes;
        }

        Recipe add(Recipe step, Class<?> result) {
            replace(script.then(step), result);
            return Script.variable(script.length() - 1);
        }

        /** Puts a step before another, whose class its result has. */
        void insert(int index, Recipe step) {
            script = script.inserting(index, Collections.singletonList(step));
            classes.add(index, classes.get(index));
        }

        /** Takes a longer script, whose last step gives an object of some class. */
        void replace(Script longer, Class<?> last) {
            script = longer;
            classes.addAll(Collections.nCopies(longer.length() - classes.size() - 1, null));
            classes.add(last);
        }

        /** Takes a shorter script. A step that is equal to an earlier one in all but its variables has its class. */
        void replace(Script shorter) {
            List<Object> callees =
                    Lists.map(script.steps, step -> Arrays.asList(step.kind, step.type, Script.calleeOf(step)));
            List<Class<?>> known = classes;
            classes = Lists.map(
                    shorter.steps,
                    step -> known.get(callees.indexOf(Arrays.asList(step.kind, step.type, Script.calleeOf(step)))));
            script = shorter;
        }

        void shorten(int last, Run run) {
            replace(script.leadingTo(last, step -> changes(run, step)));
        }
    }
}
