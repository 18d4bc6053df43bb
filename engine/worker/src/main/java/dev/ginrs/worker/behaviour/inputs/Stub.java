package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Literals;
import dev.ginrs.worker.inputs.Scalars;
import dev.ginrs.worker.inputs.Types;
import java.io.Serializable;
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
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** A caller's own class, which implements one of the project's interfaces with fixed answers. */
public final class Stub implements Serializable {
    /** A class that extends one of these is also of a type that code often tests for. */
    static final List<Class<?>> BASES =
            Arrays.asList(Object.class, Enum.class, AtomicInteger.class, HashMap.class, ArrayList.class);

    private static final int MOST_METHODS = 3;
    private static final String NAME = "CallersOwn";
    private static final Type SELF = Type.getObjectType(NAME);
    private static final Type ANSWERS = Type.getType(Object[].class);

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
        byte[] bytes = write(Class.forName(type, false, loader));
        Class<?> made = new ClassLoader(loader) {
            final Class<?> defined = defineClass(NAME, bytes, 0, bytes.length);
        }.defined;
        return made.getConstructor(Object[].class).newInstance((Object) answers);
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

    private byte[] write(Class<?> face) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, NAME, null, Type.getInternalName(base), new String[] {
            Type.getInternalName(face)
        });
        writer.visitField(Opcodes.ACC_PRIVATE, "answers", ANSWERS.getDescriptor(), null, null);
        GeneratorAdapter code = begin(writer, "<init>", "([Ljava/lang/Object;)V");
        code.loadThis();
        if (base == Enum.class) {
            code.push(NAME);
            code.push(0);
        }
        code.visitMethodInsn(
                Opcodes.INVOKESPECIAL,
                Type.getInternalName(base),
                "<init>",
                base == Enum.class ? "(Ljava/lang/String;I)V" : "()V",
                false);
        code.loadThis();
        code.loadArg(0);
        code.putField(SELF, "answers", ANSWERS);
        end(code);
        List<Method> methods = methodsOf(face);
        for (int i = 0; i < methods.size(); i++) {
            code = begin(writer, methods.get(i).getName(), Type.getMethodDescriptor(methods.get(i)));
            code.loadThis();
            code.getField(SELF, "answers", ANSWERS);
            code.push(i);
            code.arrayLoad(Type.getType(Object.class));
            code.unbox(Type.getReturnType(methods.get(i)));
            end(code);
        }
        if (hasSource()) {
            code = begin(writer, "toString", "()Ljava/lang/String;");
            code.push(NAME);
            end(code);
        }
        return writer.toByteArray();
    }

    private static GeneratorAdapter begin(ClassWriter writer, String name, String descriptor) {
        return new GeneratorAdapter(
                writer.visitMethod(Opcodes.ACC_PUBLIC, name, descriptor, null, null),
                Opcodes.ACC_PUBLIC,
                name,
                descriptor);
    }

    private static void end(GeneratorAdapter code) {
        code.returnValue();
        code.endMethod();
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
