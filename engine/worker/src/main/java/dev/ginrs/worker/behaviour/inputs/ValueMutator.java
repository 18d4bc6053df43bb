package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.behaviour.run.Operands;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Dictionary;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Varies one value. It never sets a field, so every object is one that a caller could have. */
public final class ValueMutator {
    /** So many keys in one bucket make a {@code HashMap} turn it into a tree, with an order of its own. */
    private static final int COLLIDING = 12;

    public final Generator generator;
    private final Random random;
    private final Scalars scalars;
    private final ClassLoader loader;
    private final Set<Sensitivity> aims;
    /** These are operands of a comparison that this change should make meet, or null. */
    private Operands steering;

    /** {@code changed} holds the words of the changed statements, and {@code all} those of all the code that runs. */
    public ValueMutator(ClassLoader loader, Dictionary changed, Dictionary all, Set<Sensitivity> aims, Random random) {
        this.random = random;
        this.aims = aims;
        this.loader = loader;
        scalars = new Scalars(random, changed, all,
                new Dictionary(aims.stream().sorted().flatMap(aim -> aim.values.stream())));
        generator = new Generator(random, scalars, loader);
    }

    public JvmDefault drawDefault() {
        return JvmDefault.draw(aims, random);
    }

    /** Now and then, makes the next variation try to bring the operands of one of these comparisons together. */
    public void aimAt(List<Operands> comparisons) {
        List<Operands> open = Lists.filter(comparisons, Operands::isOpen);
        List<Operands> choices = open.isEmpty() || random.nextInt(4) == 0 ? comparisons : open;
        boolean steers = !choices.isEmpty() && random.nextInt(open.isEmpty() ? 5 : 3) == 0;
        steering = steers ? generator.pick(choices).aimed(random) : null;
    }

    public boolean isSteering() {
        return steering != null;
    }

    public Recipe vary(Recipe recipe, Type type, int depth) throws ReflectiveOperationException {
        if (recipe.type == null || steering == null && random.nextInt(8) == 0) {
            return generator.draw(type, depth);
        }
        List<Class<?>> faces = Lists.filter(
                generator.tested, each -> each.isAssignableFrom(generator.classOf(recipe)) && Stub.suits(each));
        if (!faces.isEmpty() && random.nextBoolean()) {
            return generator.stub(generator.pick(faces));
        }
        boolean isCollection = recipe.kind == Recipe.Kind.COLLECTION || recipe.kind == Recipe.Kind.MAP;
        if (isCollection && steering == null && random.nextInt(recipe.isUnusual ? 3 : 8) == 0) {
            return generator.rehouse(recipe, type);
        } else if (aims.contains(Sensitivity.HASHING) && steering == null
                && (isCollection || recipe.isSequence()) && random.nextInt(16) == 0) {
            return withCollisions(recipe, type, depth);
        }
        switch (recipe.kind) {
            case LITERAL:
                return Recipe.literal(steering == null ? scalars.vary(recipe.value) : steer(recipe.value));
            case ARRAY:
            case COLLECTION:
                return varySequence(recipe, type, depth);
            case MAP:
                return varyMap(recipe, type, depth);
            case MADE:
            case USED:
                return !recipe.parts.isEmpty() && random.nextInt(3) > 0 ? varyCall(recipe, type, depth)
                        : use(recipe, type, depth);
            case CONSTANT:
                return generator.classOf(recipe).isEnum() ? generator.draw(type, depth) : use(recipe, type, depth);
            case RECORDED:
                return use(recipe, type, depth);
            default:
                return generator.draw(type, depth);
        }
    }

    private Object steer(Object value) {
        return random.nextBoolean() ? scalars.steer(value, steering.left, steering.right)
                : scalars.steer(value, steering.right, steering.left);
    }

    private Recipe use(Recipe subject, Type type, int depth) {
        List<Method> methods = Lists.filter(generator.makers.methods(generator.classOf(subject)),
                method -> !Classes.isStatic(method));
        return methods.isEmpty() || random.nextInt(4) == 0 ? generator.draw(type, depth)
                : generator.call(generator.pick(methods), subject, type, depth);
    }

    Recipe varyCall(Recipe call, Type type, int depth) throws ReflectiveOperationException {
        if (call.parts.isEmpty()) {
            return call;
        }
        List<Type> types = new ArrayList<>(generator.parameters(((ExecutableRef) call.value).in(loader),
                call.kind == Recipe.Kind.USED ? call : null, type));
        if (call.kind == Recipe.Kind.USED) {
            if (random.nextInt(6) == 0) {
                return call.parts.get(0);
            }
            types.add(0, type);
        }
        int index = random.nextInt(types.size());
        return call.with(index, vary(call.parts.get(index), types.get(index), depth + 1));
    }

    private Recipe varySequence(Recipe sequence, Type type, int depth) throws ReflectiveOperationException {
        if (steering == null && sequence.type.matches("\\[[BC]") && random.nextBoolean()) {
            return varyAsText(sequence);
        }
        List<Recipe> parts = new ArrayList<>(sequence.parts);
        Type element = elementType(sequence, type, 0);
        if (parts.isEmpty()) {
            return sequence.with(Collections.singletonList(generator.draw(element, depth + 1)));
        }
        int index = random.nextInt(parts.size());
        switch (random.nextInt(steering == null ? 12 : 3)) {
            case 0:
                long length = steering == null ? scalars.length() : ((Number) steer((long) parts.size())).longValue();
                return length < 0 || length > Scalars.LONGEST ? sequence
                        : sequence.with(Lists.generate((int) length, i -> parts.get(i % parts.size())));
            case 3:
                parts.remove(index);
                break;
            case 4:
                parts.add(random.nextInt(parts.size() + 1), parts.get(index));
                break;
            case 5:
                Collections.swap(parts, index, random.nextInt(parts.size()));
                break;
            case 6:
                Collections.reverse(parts);
                break;
            case 7:
            case 8:
                parts.add(random.nextInt(parts.size() + 1), generator.draw(element, depth + 1));
                break;
            default:
                parts.set(index, vary(parts.get(index), element, depth + 1));
        }
        return sequence.with(parts);
    }

    private Recipe varyAsText(Recipe array) {
        StringBuilder text = new StringBuilder();
        array.parts.forEach(part -> text.append(part.value instanceof Byte ? (char) ((Byte) part.value & 0xff)
                : (Character) part.value));
        Class<?> box = array.type.equals("[B") ? Byte.class : Character.class;
        return array.with(((String) scalars.vary(text.toString())).chars()
                .mapToObj(code -> Recipe.literal(Scalars.as(box, code))).collect(Collectors.toList()));
    }

    private Recipe varyMap(Recipe map, Type type, int depth) throws ReflectiveOperationException {
        List<Recipe> parts = new ArrayList<>(map.parts);
        int choice = parts.isEmpty() ? 0 : random.nextInt(4);
        if (choice == 0) {
            parts.add(generator.draw(elementType(map, type, 0), depth + 1));
            parts.add(generator.draw(elementType(map, type, 1), depth + 1));
        } else if (choice == 1) {
            int key = random.nextInt(parts.size()) & ~1;
            parts.subList(key, key + 2).clear();
        } else {
            int index = random.nextInt(parts.size());
            parts.set(index, vary(parts.get(index), elementType(map, type, index % 2), depth + 1));
        }
        return map.with(parts);
    }

    /** Adds strings or numbers that share a bucket in any hash table. Each call adds some of the same few. */
    private Recipe withCollisions(Recipe container, Type type, int depth) {
        Class<?> key = Types.boxed(Types.raw(elementType(container, type, 0)));
        if (key != String.class && key != Integer.class && key != Long.class) {
            return container;
        }
        List<Recipe> parts = new ArrayList<>(container.parts);
        for (int i = random.nextBoolean() ? 2 * COLLIDING : 1 + random.nextInt(COLLIDING); i > 0; i--) {
            int bits = random.nextInt(2 * COLLIDING);
            String text = Integer.toBinaryString(32 | bits).replace("0", "Aa").replace("1", "BB");
            parts.add(Recipe.literal(key == String.class ? text : Scalars.as(key, bits * 0x10001)));
            if (container.kind == Recipe.Kind.MAP) {
                parts.add(generator.draw(elementType(container, type, 1), depth + 1));
            }
        }
        return container.with(parts);
    }

    /** Where the declaration leaves it open, as {@code List<T>} does, the elements that are there decide. */
    private Type elementType(Recipe container, Type type, int index) {
        Type declared = generator.generics.element(generator.classOf(container), type, index);
        boolean open = Types.raw(declared).isAssignableFrom(String.class) && container.parts.size() > index
                && container.parts.get(index).type != null;
        return open ? generator.classOf(container.parts.get(index)) : declared;
    }
}
