package dev.ginrs.worker.generate;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** Subclasses whose abstract methods return fixed values. A test writes one as a lambda or an anonymous class. */
final class Stubs {
    static final String RESULTS = "results";
    private static final int MOST_METHODS = 12;
    private static final Type OBJECT = Type.getType(Object.class);
    private static final Type OBJECTS = Type.getType(Object[].class);

    private Stubs() {
    }

    static List<Method> abstractMethods(Class<?> type) {
        Map<String, Method> nearest = new TreeMap<>();
        Stream<Class<?>> classesFirst = Stream.concat(Types.supertypes(type), Stream.of(Object.class))
                .sorted(Comparator.comparing(Class::isInterface));
        classesFirst
                .flatMap(each -> Stream.of(each.getDeclaredMethods()).sorted(Comparator.comparing(Method::isBridge)))
                .filter(method -> !Classes.isStatic(method))
                .forEach(method -> nearest.merge(method.getName() + Arrays.toString(method.getParameterTypes()), method,
                        (known, other) -> known.getDeclaringClass() != other.getDeclaringClass()
                                && known.getDeclaringClass().isInterface()
                                && known.getDeclaringClass().isAssignableFrom(other.getDeclaringClass())
                                ? other : known));
        return Lists.filter(nearest.values(), method -> Modifier.isAbstract(method.getModifiers()));
    }

    static Optional<Constructor<?>> constructorOf(Class<?> type, Visibility visibility) {
        Class<?> parent = type.isInterface() ? Object.class : type;
        return Types.simplestConstructors(parent).filter(each -> isInherited(each, visibility)).findFirst();
    }

    /**
     * Of the JDK's types only functions qualify, since a stream or an iterator that always answers the same would never
     * end.
     */
    static boolean canImplement(Class<?> type, List<Method> methods, Visibility visibility) {
        boolean isFunction = type.isAnnotationPresent(FunctionalInterface.class);
        return Classes.isAbstract(type) && (type.getClassLoader() != null || isFunction)
                && !type.isEnum() && !type.isAnnotation() && !Types.isInner(type) && !isSealed(type)
                && methods.size() <= MOST_METHODS
                && methods.stream().allMatch(method -> isInherited(method, visibility));
    }

    private static boolean isInherited(Executable member, Visibility visibility) {
        return Modifier.isProtected(member.getModifiers()) || visibility.allows(member);
    }

    private static boolean isSealed(Class<?> type) {
        try {
            return (Boolean) Class.class.getMethod("isSealed").invoke(type);
        } catch (ReflectiveOperationException beforeJava17) {
            return false;
        }
    }

    /** Its constructor takes those of {@code parent}, and then an array of results. */
    static byte[] write(String name, Class<?> type, Constructor<?> parent) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        Type self = Type.getObjectType(name.replace('.', '/'));
        Type superclass = Type.getType(parent.getDeclaringClass());
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, self.getInternalName(), null, superclass.getInternalName(),
                type.isInterface() ? new String[] {Type.getInternalName(type)} : null);
        writer.visitField(0, RESULTS, OBJECTS.getDescriptor(), null, null);
        String descriptor = Type.getConstructorDescriptor(parent);
        GeneratorAdapter code = begin(writer, "<init>", descriptor.replace(")", OBJECTS.getDescriptor() + ")"));
        code.loadThis();
        code.loadArg(parent.getParameterCount());
        code.putField(self, RESULTS, OBJECTS);
        code.loadThis();
        code.loadArgs(0, parent.getParameterCount());
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, superclass.getInternalName(), "<init>", descriptor, false);
        code.returnValue();
        code.endMethod();
        int results = 0;
        for (Method method : abstractMethods(type)) {
            code = begin(writer, method.getName(), Type.getMethodDescriptor(method));
            if (method.getReturnType() != void.class) {
                code.loadThis();
                code.getField(self, RESULTS, OBJECTS);
                code.push(results++);
                code.arrayLoad(OBJECT);
                code.unbox(Type.getType(method.getReturnType()));
            }
            code.returnValue();
            code.endMethod();
        }
        return writer.toByteArray();
    }

    private static GeneratorAdapter begin(ClassWriter writer, String name, String descriptor) {
        MethodVisitor method = writer.visitMethod(Opcodes.ACC_PUBLIC, name, descriptor, null, null);
        return new GeneratorAdapter(method, Opcodes.ACC_PUBLIC, name, descriptor);
    }
}
