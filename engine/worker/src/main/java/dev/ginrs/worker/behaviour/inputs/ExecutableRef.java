package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Literals;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** A public constructor or method, by name. */
public final class ExecutableRef implements Serializable {
    public final String name;

    private final String owner;
    private final String descriptor;
    /** Looking one up takes longer than most calls, and each version has its own. */
    private transient volatile Executable[] found;

    public ExecutableRef(Executable executable) {
        owner = executable.getDeclaringClass().getName();
        name = executable instanceof Constructor ? "<init>" : executable.getName();
        descriptor = MethodType.methodType(void.class, executable.getParameterTypes()).toMethodDescriptorString();
    }

    public Executable in(ClassLoader loader) throws ReflectiveOperationException {
        Executable[] known = found == null ? new Executable[2] : found;
        for (Executable each : known) {
            if (each != null
                    && (each.getDeclaringClass().getClassLoader() == loader
                            || Access.isJdk(each.getDeclaringClass()))) {
                return each;
            }
        }
        Executable fresh = lookUp(loader);
        found = new Executable[] {fresh, known[0]};
        return fresh;
    }

    private Executable lookUp(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = Class.forName(owner, false, loader);
        Class<?>[] parameters = MethodType.fromMethodDescriptorString(descriptor, loader).parameterArray();
        if (name.equals("<init>")) {
            return Access.open(type.getDeclaredConstructor(parameters));
        }
        // The method may have moved to a supertype, where it need not be public.
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Method method : each.getDeclaredMethods()) {
                if (method.getName().equals(name) && Arrays.equals(method.getParameterTypes(), parameters)) {
                    return Access.open(each.getDeclaredMethod(name, parameters));
                }
            }
        }
        return Access.open(type.getMethod(name, parameters));
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ExecutableRef && key().equals(((ExecutableRef) other).key());
    }

    @Override
    public String toString() {
        return name.equals("<init>") ? "new " + Literals.simpleName(owner)
                : Literals.simpleName(owner) + "." + name;
    }

    private List<String> key() {
        return Arrays.asList(owner, name, descriptor);
    }
}
