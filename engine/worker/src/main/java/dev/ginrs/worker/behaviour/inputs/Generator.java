package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.code.Catalogue;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Container;
import dev.ginrs.worker.inputs.Generics;
import dev.ginrs.worker.inputs.Hierarchy;
import dev.ginrs.worker.inputs.Makers;
import dev.ginrs.worker.inputs.Sample;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Makes up values of a type. Objects come only from recorded calls, constants, constructors and factories. */
public final class Generator {
    private static final int DEEPEST = 4;
    private static final int MOST_EXAMPLES = 64;
    /** Reading the header of every class is too slow to be done for each check. */
    private static final Map<Catalogue, Hierarchy> HIERARCHIES = new ConcurrentHashMap<>();

    final Makers makers;
    public final Generics generics = new Generics();
    /** The changed code tests for these types, so a value of a wider type is often one of them. */
    public final List<Class<?>> tested = new ArrayList<>();
    private final Random random;
    private final Scalars scalars;
    private final ClassLoader loader;
    private final Map<Class<?>, List<Recipe>> examples = new LinkedHashMap<>();
    /** This is the type that each example had where it was found. Its class alone does not tell its type arguments. */
    private final Map<Recipe, Type> declared = new HashMap<>();

    Generator(Random random, Scalars scalars, ClassLoader loader) {
        this.random = random;
        this.scalars = scalars;
        this.loader = loader;
        makers = makers(loader);
    }

    static Makers makers(ClassLoader loader) {
        return new Makers(loader, () -> HIERARCHIES.computeIfAbsent(Catalogue.of(Session.current().classes()),
                catalogue -> new Hierarchy(Lists.map(catalogue.classes(), name -> name.replace('/', '.')))));
    }

    /** Keeps a recorded value and its parts, to be used wherever their types fit. */
    public void learn(Recipe recipe, Type type) {
        if (recipe.type != null) {
            List<Recipe> known = examples.computeIfAbsent(classOf(recipe), key -> new ArrayList<>());
            if (known.size() < MOST_EXAMPLES && declared.putIfAbsent(recipe, type) == null) {
                known.add(recipe);
            }
        }
        for (int i = 0; i < Math.min(recipe.parts.size(), MOST_EXAMPLES); i++) {
            learn(recipe.parts.get(i), generics.element(classOf(recipe), type, i));
        }
    }

    public Class<?> classOf(Recipe recipe) {
        // The class of a lambda cannot be found by its name.
        Class<?> found = recipe.type == null ? null : Classes.find(recipe.type, loader);
        return found == null ? Object.class : found;
    }

    public Recipe draw(Type type, int depth) {
        Class<?> raw = Types.raw(type);
        Class<?> boxed = Types.boxed(raw);
        if (!raw.isPrimitive() && (random.nextInt(depth == 0 ? 12 : 40) == 0 || depth > DEEPEST)) {
            return Recipe.NULL;
        }
        List<Class<?>> narrower = Lists.filter(tested, each -> each != raw && raw.isAssignableFrom(each));
        // No class of the project's may implement its own interface, so only a stub gets past such a test.
        narrower.addAll(Lists.filter(narrower, Stub::suits));
        if (!narrower.isEmpty() && type instanceof Class && random.nextInt(3) == 0) {
            return draw(pick(narrower), depth);
        } else if (tested.contains(raw) && Stub.suits(raw) && random.nextBoolean()) {
            return stub(raw);
        }
        Recipe example = example(type, boxed);
        if (example != Recipe.NULL && random.nextInt(4) == 0) {
            return example;
        }
        Class<?> concrete = example != Recipe.NULL && !Access.isJdk(classOf(example)) ? classOf(example) : boxed;
        Recipe made = make(type, concrete, depth);
        if (made == null && example == Recipe.NULL || random.nextInt(4) == 0) {
            Class<?> subtype = subtype(type);
            Recipe other = subtype == null ? null : make(type, subtype, depth);
            made = other == null ? made : other.asSubstitute();
        }
        return made != null ? made : example;
    }

    Recipe stub(Class<?> type) {
        Stub stub = new Stub(type, random.nextBoolean() ? Object.class : pick(Stub.BASES));
        return new Recipe(
                Recipe.Kind.STUB,
                type.getName(),
                stub,
                Lists.map(
                        Stub.methodsOf(type),
                        method -> !method.getReturnType().isPrimitive() && random.nextInt(4) == 0
                                ? Recipe.NULL
                                : draw(method.getReturnType(), 0)));
    }

    /**
     * Returns a call that makes or changes a {@code wanted}; {@code subject} is null unless it is an instance method.
     */
    Recipe call(Executable executable, Recipe subject, Type wanted, int depth) {
        List<Recipe> parts = new ArrayList<>(subject == null ? Collections.emptyList() : Arrays.asList(subject));
        parameters(executable, subject, wanted).forEach(parameter -> parts.add(draw(parameter, depth + 1)));
        ExecutableRef callee = new ExecutableRef(executable);
        return subject != null ? new Recipe(Recipe.Kind.USED, subject.type, callee, parts)
                : new Recipe(Recipe.Kind.MADE, Types.raw(Types.result(executable)).getName(), callee, parts);
    }

    List<Type> parameters(Executable executable, Recipe subject, Type wanted) {
        return generics.parameters(executable, subject == null ? Types.result(executable) : classOf(subject), wanted);
    }

    /**
     * Returns the same elements in a collection of another class; or the collection itself, if none was found to fit.
     */
    Recipe rehouse(Recipe collection, Type type) {
        Class<?> subtype = random.nextBoolean() ? subtype(type) : null;
        Recipe other = subtype != null && makers.isFillable(subtype) ? empty(subtype, null)
                : container(type, Types.raw(type), random.nextInt(4) > 0);
        return other != null && other.kind == collection.kind ? other.with(collection.parts) : collection;
    }

    <T> T pick(List<T> choices) {
        return Lists.pick(choices, random);
    }

    private Recipe example(Type type, Class<?> boxed) {
        List<Class<?>> fitting = Lists.filter(examples.keySet(),
                known -> boxed.isAssignableFrom(known) && !examples.get(known).isEmpty());
        Recipe example = fitting.isEmpty() ? null : pick(examples.get(pick(fitting)));
        return example != null && (generics.isAssignable(type, classOf(example))
                || generics.isAssignable(type, declared.get(example))) ? example : Recipe.NULL;
    }

    private Class<?> subtype(Type type) {
        List<Class<?>> subtypes = makers.subtypes(Types.raw(type));
        Class<?> subtype = subtypes.isEmpty() ? null : pick(subtypes);
        return subtype != null && generics.canBe(subtype, type) ? subtype : null;
    }

    /** Returns null where there is no way to make one. */
    private Recipe make(Type type, Class<?> raw, int depth) {
        if (Scalars.isScalar(raw)) {
            return Recipe.literal(scalars.draw(raw));
        } else if (raw.isAssignableFrom(String.class) && (raw != CharSequence.class || random.nextInt(4) > 0)) {
            // Within a collection, one type: its elements may have to be compared with each other.
            boolean number = depth == 0 && random.nextInt(3) == 0 && generics.isAssignable(type, Integer.class);
            return !number && !generics.isAssignable(type, String.class) ? null
                    : Recipe.literal(scalars.draw(number ? Integer.class : String.class));
        } else if (raw == Number.class) {
            return Recipe.literal(scalars.draw(pick(Arrays.asList(Integer.class, Long.class, Double.class))));
        } else if (raw.isEnum()) {
            List<String> names = Arrays.stream(raw.getDeclaredFields()).filter(Field::isEnumConstant)
                    .map(Field::getName).collect(Collectors.toList());
            return names.isEmpty() ? null : Recipe.constant(raw, pick(names));
        }
        Recipe container = raw.isArray() || makers.isFillable(raw) && random.nextInt(4) > 0 ? empty(raw, null)
                : container(type, raw, random.nextInt(5) == 0);
        return container != null ? fill(container, type, depth) : object(type, raw, depth);
    }

    private Recipe object(Type type, Class<?> raw, int depth) {
        List<Executable> ways = makers.of(raw);
        List<Sample> samples = Sample.of(raw);
        List<Field> constants = makers.constants(raw);
        if (!samples.isEmpty() && (ways.isEmpty() || random.nextBoolean())) {
            return new Recipe(Recipe.Kind.SAMPLE, raw.getName(), pick(samples));
        } else if (!constants.isEmpty() && (ways.isEmpty() || random.nextInt(4) == 0)) {
            Field constant = pick(constants);
            return generics.isAssignable(type, constant.getGenericType()) ? Recipe.constant(raw, constant.getName())
                    : null;
        }
        Executable maker = ways.isEmpty() ? null : pick(ways);
        return maker != null && generics.canBe(Types.result(maker), type) ? call(maker, null, type, depth) : null;
    }

    /** Returns an empty collection of the JDK's, or null if none is a {@code raw}. */
    private Recipe container(Type type, Class<?> raw, boolean special) {
        List<Class<?>> usual = Lists.filter(Container.USUAL, raw::isAssignableFrom);
        if (!special && !usual.isEmpty()) {
            return empty(random.nextBoolean() ? usual.get(0) : pick(usual), null);
        }
        List<Container> fitting = Arrays.stream(Container.values()).filter(each -> raw.isAssignableFrom(each.type)
                && each.key.isAssignableFrom(Types.raw(generics.element(each.type, type, 0))))
                .collect(Collectors.toList());
        if (fitting.isEmpty()) {
            return usual.isEmpty() ? null : empty(usual.get(0), null);
        }
        Container chosen = pick(fitting);
        return empty(chosen.type, chosen).asSubstitute();
    }

    private static Recipe empty(Class<?> type, Container special) {
        Recipe empty = Recipe.container(type, special, Collections.emptyList());
        return type.isArray() || Access.isJdk(type) ? empty : empty.asSubstitute();
    }

    private Recipe fill(Recipe empty, Type type, int depth) {
        Class<?> container = classOf(empty);
        boolean flat = depth == 0 || container.isArray() && container.getComponentType().isPrimitive();
        int count = (flat ? scalars.length() : random.nextInt(4)) * (empty.kind == Recipe.Kind.MAP ? 2 : 1);
        Type[] elements = {generics.element(container, type, 0), generics.element(container, type, 1)};
        return empty.with(Lists.generate(count, i -> draw(elements[i % 2], depth + 1)));
    }
}
