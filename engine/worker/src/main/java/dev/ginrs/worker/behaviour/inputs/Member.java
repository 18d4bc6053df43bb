package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.run.Values;
import dev.ginrs.worker.calls.Access;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.util.Objects;

/** A public constructor or method, by name. */
final class Member {
    final String name;

    private final String owner;
    private final String descriptor;

    Member(Executable executable) {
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
        return Objects.hash(owner, name, descriptor);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Member && owner.equals(((Member) other).owner) && name.equals(((Member) other).name)
                && descriptor.equals(((Member) other).descriptor);
    }

    @Override
    public String toString() {
        return name.equals("<init>") ? "new " + Values.name(owner) : Values.name(owner) + "." + name;
    }
}
