package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.behaviour.run.Operands;
import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Dictionary;
import dev.ginrs.worker.inputs.Makers;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes new inputs from earlier ones. It never sets a field, so every object is one that a caller could have. */
public final class Mutator {
    private static final int LONGEST_PRELUDE = 3;
    private static final int LARGEST = 200_000;
    private static final int MOST_OWNERS = 16;

    private final Random random;
    private final ValueMutator values;
    private final Generator generator;
    private final List<Type> rootTypes = new ArrayList<>();
    private final List<Method> staticMethods;
    private final Executable target;
    private final int firstRoot;

    /**
     * {@code changed} holds the words of the changed statements, and {@code all} those of all the code that runs.
     * {@code staticMethods} are worth calling first.
     */
    public Mutator(Side side, Dictionary changed, Dictionary all, Set<Sensitivity> aims, List<Method> staticMethods,
            Random random) {
        this.random = random;
        this.staticMethods = staticMethods;
        values = new ValueMutator(side.loader, changed, all, aims, random);
        generator = values.generator;
        target = side.callee.executable();
        rootTypes.add(target.getDeclaringClass());
        rootTypes.addAll(Types.parameters(target));
        firstRoot = target instanceof Method && !Classes.isStatic(target) ? 0 : 1;
    }

    /**
     * Returns the public static methods that may set what a version reads: of its own class, and of those that hold it.
     */
    public static List<Method> setters(Side side, Evidence version) {
        Makers makers = Generator.makers(side.loader);
        Set<Method> found = new LinkedHashSet<>();
        String own = side.callee.executable().getDeclaringClass().getName();
        Stream.concat(Stream.of(own), version.stateOwners().stream().limit(MOST_OWNERS)).forEach(owner -> {
            try {
                makers.methods(Class.forName(owner, false, side.loader)).stream().filter(Classes::isStatic)
                        .filter(version::sharesStatics).forEach(found::add);
            } catch (ClassNotFoundException | LinkageError optionalLibraryMissing) {
                // The other classes may serve.
            }
        });
        return new ArrayList<>(found);
    }

    public void learn(Input recorded) {
        try {
            IntStream.range(0, rootTypes.size()).forEach(i -> generator.learn(recorded.roots.get(i), rootTypes.get(i)));
        } catch (LinkageError | TypeNotPresentException optionalLibraryMissing) {
            // There are fewer examples to draw on.
        }
    }

    /** Makes up a call that owes nothing to a recorded one, or returns null if this attempt gave none. */
    public Input invent() {
        try {
            List<Recipe> roots = Lists.generate(rootTypes.size(),
                    i -> i < firstRoot ? Recipe.NULL : generator.draw(rootTypes.get(i), 0));
            return firstRoot > 0 || isReceiver(roots.get(0)) ? new Input(roots) : null;
        } catch (LinkageError | TypeNotPresentException optionalLibraryMissing) {
            return null;
        }
    }

    /** {@code comparisons} are those that the parent's run made. */
    public Input vary(Input parent, List<Operands> comparisons) {
        Input input = new Input(parent.prelude, parent.roots, values.drawDefault());
        try {
            do {
                values.aimAt(comparisons);
                input = varyOnce(input);
            } while (!values.isSteering() && random.nextInt(5) < 2);
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException optionalLibraryMissing) {
            return parent;
        }
        return input.size() > Math.max(LARGEST, parent.size()) ? parent : input;
    }

    /** No caller could make this call on a made-up object whose class overrides the method. */
    private boolean isReceiver(Recipe root) {
        boolean isOverridden = root.isUnusual && generator.makers.methods(generator.classOf(root)).stream()
                .anyMatch(method -> Types.haveSameSignature(method, target) && !method.equals(target));
        return root != Recipe.NULL && !isOverridden;
    }

    private Input varyOnce(Input input) throws ReflectiveOperationException {
        int roots = rootTypes.size() - firstRoot;
        if (!staticMethods.isEmpty() && random.nextInt(roots == 0 ? 1 : input.prelude.isEmpty() ? 16 : 4) == 0) {
            return input.withPrelude(varyPrelude(input.prelude));
        } else if (roots == 0) {
            return input;
        }
        int index = firstRoot + random.nextInt(roots);
        if (index == 0 && roots > 1 && random.nextBoolean()) {
            index = 1 + random.nextInt(roots - 1);
        }
        int other = firstRoot + random.nextInt(roots);
        Class<?> type = Types.raw(rootTypes.get(index));
        if (other != index && index > 0 && random.nextInt(6) == 0
                && type.isAssignableFrom(Types.raw(rootTypes.get(other)))
                && generator.generics.isAssignable(rootTypes.get(index), rootTypes.get(other))) {
            boolean alias = other < index && !Scalars.isScalar(Types.boxed(type)) && random.nextBoolean();
            return input.withRoot(index, alias ? new Recipe(Recipe.Kind.ALIAS, null, other)
                    : input.roots.get(other));
        }
        Recipe root = values.vary(input.roots.get(index), rootTypes.get(index), 0);
        return index == 0 && !isReceiver(root) ? input : input.withRoot(index, root);
    }

    private List<Recipe> varyPrelude(List<Recipe> prelude) throws ReflectiveOperationException {
        List<Recipe> calls = new ArrayList<>(prelude);
        int index = random.nextInt(calls.size() + 1);
        if (index == calls.size() && index < LONGEST_PRELUDE) {
            calls.add(generator.call(generator.pick(staticMethods), null, Object.class, 0));
        } else if (index < calls.size() && random.nextBoolean()) {
            calls.set(index, values.varyCall(calls.get(index), Object.class, 0));
        } else {
            calls.remove(random.nextInt(calls.size()));
        }
        return calls;
    }
}
