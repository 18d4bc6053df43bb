package dev.ginrs.worker.calls;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.objectweb.asm.Type;

/**
 * The class of a lambda has no name that another JVM knows. It is described by the method that it implements and the
 * one that it calls, and spun again from those.
 */
final class Lambdas {
    static final String MARK = "$$Lambda";
    private static final String SEPARATOR = " ";
    private static final String PLUMBING =
            "java/(lang/Object|lang/invoke/SerializedLambda|io/NotSerializableException)";
    private static final String BOX = "java/lang/(Boolean|Byte|Character|Short|Integer|Long|Float|Double|Number)";

    private Lambdas() {
    }

    static boolean isDescription(String name) {
        return name.contains(SEPARATOR);
    }

    static String describe(Class<?> lambda) throws Unrecordable {
        Method[] methods = Arrays.stream(lambda.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers())).toArray(Method[]::new);
        List<String[]> callees = callees(lambda);
        if (methods.length != 1 || callees.size() != 1) {
            throw new Unrecordable("it holds a lambda whose code cannot be identified");
        }
        Class<?>[] captured = Arrays.stream(lambda.getDeclaredFields())
                .filter(field -> !Classes.isStatic(field))
                .sorted(Comparator.comparing(field -> Integer.valueOf(field.getName().replaceAll("\\D", ""))))
                .map(Field::getType).toArray(Class<?>[]::new);
        String[] callee = callees.get(0);
        return String.join(SEPARATOR,
                lambda.getName().substring(0, lambda.getName().indexOf(MARK)),
                MethodType.methodType(lambda.getInterfaces()[0], captured).toMethodDescriptorString(),
                methods[0].getName(),
                Type.getMethodDescriptor(methods[0]),
                callee[0].replace('/', '.'), callee[1], callee[2]);
    }

    static Class<?> spin(String description, ClassLoader loader) throws Unrecordable {
        String[] parts = description.split(SEPARATOR);
        try {
            Lookup host = Access.LOOKUP.in(Class.forName(parts[0], false, loader));
            MethodType factory = MethodType.fromMethodDescriptorString(parts[1], loader);
            MethodType erased = MethodType.fromMethodDescriptorString(parts[3], loader);
            MethodHandle callee = find(host, Class.forName(parts[4], false, loader), parts[5],
                    MethodType.fromMethodDescriptorString(parts[6], loader));
            MethodType passed = callee.type().dropParameterTypes(0, factory.parameterCount()).wrap();
            MethodType actual = erased;
            for (int i = 0; i < erased.parameterCount(); i++) {
                if (erased.parameterType(i).isAssignableFrom(passed.parameterType(i))) {
                    actual = actual.changeParameterType(i, passed.parameterType(i));
                }
            }
            Object[] zeros = factory.parameterList().stream()
                    .map(type -> Array.get(Array.newInstance(type, 1), 0)).toArray();
            return LambdaMetafactory.metafactory(host, parts[2], factory, erased, callee, actual)
                    .getTarget().invokeWithArguments(zeros).getClass();
        } catch (Throwable e) {
            throw new Unrecordable("a lambda of " + parts[0] + " cannot be rebuilt", e);
        }
    }

    private static MethodHandle find(Lookup host, Class<?> owner, String name, MethodType type)
            throws ReflectiveOperationException {
        if (name.equals("<init>")) {
            return host.findConstructor(owner, type);
        }
        try {
            return host.findStatic(owner, name, type);
        } catch (IllegalAccessException notStatic) {
            return host.findVirtual(owner, name, type);
        }
    }

    /** Returns the class, name and descriptor of each method in the constant pool that is not the JDK's own glue. */
    private static List<String[]> callees(Class<?> lambda) throws Unrecordable {
        List<String[]> callees = new ArrayList<>();
        try {
            Object pool = Access.open(Class.class.getDeclaredMethod("getConstantPool")).invoke(lambda);
            int size = (Integer) Access.open(pool.getClass().getMethod("getSize")).invoke(pool);
            Method memberAt = Access.open(pool.getClass().getMethod("getMemberRefInfoAt", int.class));
            for (int i = 1; i < size; i++) {
                String[] member = memberAt(memberAt, pool, i);
                if (member != null && member[2].startsWith("(") && !member[0].contains(MARK)
                        && !(member[0].matches(PLUMBING) && member[1].equals("<init>"))) {
                    callees.add(member);
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new Unrecordable("it holds a lambda that this JDK does not describe", e);
        }
        if (callees.size() > 1) {
            callees.removeIf(member -> member[0].matches(BOX) && member[1].matches("valueOf|[a-z]+Value"));
        }
        return callees;
    }

    private static String[] memberAt(Method memberAt, Object pool, int index) throws IllegalAccessException {
        try {
            return (String[]) memberAt.invoke(pool, index);
        } catch (InvocationTargetException otherKindOfEntry) {
            return null;
        }
    }
}
