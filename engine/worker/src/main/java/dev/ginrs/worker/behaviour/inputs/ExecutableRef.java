package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.inputs.Literals;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;

/** A public constructor or method, by name. */
final class ExecutableRef {
    final String name;

    private final String owner;
    private final String descriptor;

    ExecutableRef(Executable executable) {
        owner = executable.getDeclaringClass().getName();
        name = executable instanceof Constructor ? "<init>" : executable.getName();
        descriptor = MethodType.methodType(void.class, executable.getParameterTypes()).toMethodDescriptorString();
    }

    Executable in(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = Class.forName(owner, false, loader);
        Class<?>[] parameters = MethodType.fromMethodDescriptorString(descriptor, loader).parameterArray();
        return Access.open(name.equals("<init>") ? type.getDeclaredConstructor(parameters)
                : type.getDeclaredMethod(name, parameters));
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
