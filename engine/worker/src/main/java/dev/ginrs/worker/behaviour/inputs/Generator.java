package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.calls.Access;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes up values of a type. Objects come only from recorded calls, constants, constructors and factories. */
final class Generator {
    private static final int DEEPEST = 4;
    private static final int MOST_EXAMPLES = 64;
    private static final List<String> CHARSETS = Arrays.asList("UTF_8", "UTF_16", "ISO_8859_1", "US_ASCII");

    final Types types = new Types();

    private final Random random;
    private final Scalars scalars;
    private final ClassLoader loader;
    private final Map<Class<?>, List<Recipe>> examples = new LinkedHashMap<>();

    Generator(Random random, Scalars scalars, ClassLoader loader) {
        this.random = random;
        this.scalars = scalars;
        this.loader = loader;
    }

    /** Keeps a recorded value and its parts, to be used wherever their types fit. */
    void learn(Recipe recipe) {
        if (recipe.type != null) {
            List<Recipe> known = examples.computeIfAbsent(classOf(recipe), key -> new ArrayList<>());
            if (known.size() < MOST_EXAMPLES && !known.contains(recipe)) {
                known.add(recipe);
            }
        }
        recipe.parts.stream().limit(MOST_EXAMPLES).forEach(this::learn);
    }

    Class<?> classOf(Recipe recipe) {
        try {
            return recipe.type == null ? Object.class : Class.forName(recipe.type, false, loader);
        } catch (ClassNotFoundException lambda) {
            return Object.class;
        }
    }

    Recipe draw(Type type, int depth) {
        Class<?> raw = Types.raw(type);
        Class<?> boxed = Types.boxed(raw);
        if (!raw.isPrimitive() && (random.nextInt(depth == 0 ? 12 : 40) == 0 || depth > DEEPEST)) {
            return Recipe.NULL;
        }
        List<Class<?>> fitting = examples.keySet().stream().filter(boxed::isAssignableFrom)
                .collect(Collectors.toList());
        boolean hasElements = type instanceof ParameterizedType && Access.isJdk(raw);
        Recipe example = fitting.isEmpty() ? Recipe.NULL : pick(examples.get(pick(fitting)));
        if (example != Recipe.NULL && !hasElements && random.nextInt(4) == 0) {
            return example;
        }
        Class<?> concrete = example != Recipe.NULL && !Access.isJdk(classOf(example)) ? classOf(example) : boxed;
        Recipe made = make(type, concrete, depth);
        return made != null ? made : example;
    }

    /** A call of a constructor or method; {@code subject} is null unless it is an instance method. */
    Recipe call(Executable executable, Recipe subject, int depth) {
        List<Recipe> parts = new ArrayList<>(subject == null ? Collections.emptyList() : Arrays.asList(subject));
        Types.parameters(executable).forEach(parameter -> parts.add(draw(parameter, depth + 1)));
        Class<?> made = executable instanceof Method ? ((Method) executable).getReturnType()
                : executable.getDeclaringClass();
        return subject == null ? new Recipe(Recipe.Kind.MADE, made.getName(), new Member(executable), parts)
                : new Recipe(Recipe.Kind.USED, subject.type, new Member(executable), parts);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Null where there is no way to make one. */
    private Recipe make(Type type, Class<?> raw, int depth) {
        if (Scalars.isScalar(raw)) {
            return Recipe.literal(scalars.draw(raw));
        } else if (raw.isAssignableFrom(String.class) && (raw != CharSequence.class || random.nextInt(4) > 0)) {
            // Within a collection, one type: its elements may have to be compared with each other.
            boolean number = depth == 0 && raw.isAssignableFrom(Integer.class) && random.nextInt(3) == 0;
            return Recipe.literal(scalars.draw(number ? Integer.class : String.class));
        } else if (raw == Number.class) {
            return Recipe.literal(scalars.draw(pick(Arrays.asList(Integer.class, Long.class, Double.class))));
        } else if (raw == Charset.class) {
            return Recipe.constant(StandardCharsets.class, pick(CHARSETS));
        } else if (raw.isArray()) {
            return sequence(Recipe.Kind.ARRAY, raw, type, depth);
        }
        List<Class<?>> containers = Types.CONTAINERS.stream().filter(raw::isAssignableFrom)
                .collect(Collectors.toList());
        if (!containers.isEmpty()) {
            Class<?> container = random.nextBoolean() ? containers.get(0) : pick(containers);
            return sequence(Map.class.isAssignableFrom(container) ? Recipe.Kind.MAP : Recipe.Kind.COLLECTION, container,
                    type, depth);
        } else if (raw.isEnum()) {
            List<String> names = Arrays.stream(raw.getDeclaredFields()).filter(Field::isEnumConstant)
                    .map(Field::getName).collect(Collectors.toList());
            return names.isEmpty() ? null : Recipe.constant(raw, pick(names));
        }
        List<Executable> makers = types.makers(raw);
        return makers.isEmpty() ? null : call(pick(makers), null, depth);
    }

    private Recipe sequence(Recipe.Kind kind, Class<?> container, Type type, int depth) {
        boolean flat = depth == 0 || container.isArray() && container.getComponentType().isPrimitive();
        int count = (flat ? scalars.length() : random.nextInt(4)) * (kind == Recipe.Kind.MAP ? 2 : 1);
        List<Recipe> parts = IntStream.range(0, count).mapToObj(i -> draw(Types.element(type, i), depth + 1))
                .collect(Collectors.toList());
        return new Recipe(kind, container.getName(), null, parts);
    }
}
