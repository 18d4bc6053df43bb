package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.StubWriter;
import dev.ginrs.worker.inputs.Types;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A caller's own class, which implements one of the project's interfaces with fixed answers. */
public final class Stub implements Serializable {
    /** A class that extends one of these is also of a type that code often tests for. */
    static final List<Class<?>> BASES =
            Arrays.asList(Object.class, Enum.class, AtomicInteger.class, HashMap.class, ArrayList.class);

    private static final int MOST_METHODS = 3;
    private static final String NAME = "CallersOwn";

    private final String type;
    private final Class<?> base;
    private final List<String> heads;

    Stub(Class<?> type, Class<?> base) {
        this.type = type.getName();
        this.base = base;
        heads = Lists.map(methodsOf(type), method -> method.getReturnType().getSimpleName() + " " + method.getName());
    }

    /** Says whether fixed answers can implement a type. They suit only methods that are asked for a plain value. */
    static boolean suits(Class<?> type) {
        return type.isInterface()
                && Modifier.isPublic(type.getModifiers())
                && Classes.isMain(type)
                && methodsOf(type).size() <= MOST_METHODS
                && methodsOf(type).stream()
                        .allMatch(method -> method.getParameterCount() == 0
                                && method.getReturnType() != void.class
                                && Scalars.isScalar(Types.boxed(method.getReturnType())));
    }

    static List<Method> methodsOf(Class<?> type) {
        return Stream.of(type.getMethods()).filter(method -> Modifier.isAbstract(method.getModifiers()))
                .sorted(Comparator.comparing(Method::getName)).collect(Collectors.toList());
    }

    /** Says whether Java can write it as one expression. */
    public boolean hasSource() {
        return base == Object.class;
    }

    Object make(ClassLoader loader, Object[] answers) throws ReflectiveOperationException {
        Class<?> face = Class.forName(type, false, loader);
        List<Method> methods = new ArrayList<>(methodsOf(face));
        if (hasSource()) {
            methods.add(Object.class.getMethod("toString"));
        }
        boolean isEnum = base == Enum.class;
        Constructor<?> parent = isEnum ? base.getDeclaredConstructor(String.class, int.class) : base.getConstructor();
        byte[] bytes = StubWriter.write(NAME, face, parent, methods);
        Class<?> made = new ClassLoader(loader) {
            final Class<?> defined = defineClass(NAME, bytes, 0, bytes.length);
        }.defined;
        Object[] results = Stream.concat(Stream.of(answers), Stream.of(NAME)).toArray();
        return made.getConstructors()[0].newInstance(isEnum ? new Object[] {NAME, 0, results} : new Object[] {results});
    }

    String text(List<Recipe> answers) {
        String head = hasSource()
                ? "new " + Literals.simpleName(type) + "()"
                : "new <" + base.getSimpleName() + " and " + Literals.simpleName(type) + ">()";
        return IntStream.range(0, heads.size())
                .mapToObj(i -> "public " + heads.get(i) + "() { return " + answers.get(i) + "; } ")
                .collect(Collectors.joining(
                        "",
                        head + " { ",
                        hasSource() ? "public String toString() { return \"" + NAME + "\"; } }" : "}"));
    }

    @Override
    public int hashCode() {
        return Objects.hash(type, base.getName());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Stub && type.equals(((Stub) other).type) && base == ((Stub) other).base;
    }
}
