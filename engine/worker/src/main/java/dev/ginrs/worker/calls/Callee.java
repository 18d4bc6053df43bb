package dev.ginrs.worker.calls;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** A method or constructor of one loader, of any visibility. It is run as it is written, never an override of it. */
public final class Callee {
    private final Executable executable;
    private final MethodHandle handle;
    private final MethodHandle spread;

    /** The class is a binary name, and a constructor is called {@code <init>}. The class gets initialised. */
    public Callee(ClassLoader loader, String className, String name, String descriptor) throws Unrecordable {
        try {
            Class<?> owner = Class.forName(className, true, loader);
            MethodType type = MethodType.fromMethodDescriptorString(descriptor, loader);
            if (name.equals("<init>")) {
                if (owner.isEnum() || Modifier.isAbstract(owner.getModifiers())) {
                    throw new Unrecordable("it is the constructor of an enum or an abstract class");
                }
                Constructor<?> constructor = owner.getDeclaredConstructor(type.parameterArray());
                executable = constructor;
                handle = withoutReceiver(Access.LOOKUP.unreflectConstructor(constructor));
            } else {
                Method method = owner.getDeclaredMethod(name, type.parameterArray());
                executable = method;
                handle = Modifier.isStatic(method.getModifiers()) ? withoutReceiver(Access.LOOKUP.unreflect(method))
                        : Access.LOOKUP.findSpecial(owner, name, type, owner).asFixedArity();
            }
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
            throw new Unrecordable(className + "." + name + " cannot be loaded", e);
        }
        spread = handle.asType(handle.type().generic()).asSpreader(Object[].class, handle.type().parameterCount());
    }

    public Executable executable() {
        return executable;
    }

    /** Takes the inputs one by one: its first parameter is the receiver, also where that is ignored. */
    public MethodHandle handle() {
        return handle;
    }

    /** Whatever the call throws, errors included, is its ending. */
    public Ending invoke(Object[] inputs) {
        try {
            return new Ending((Object) spread.invokeExact(inputs), null);
        } catch (Throwable thrown) {
            return new Ending(null, thrown);
        }
    }

    private static MethodHandle withoutReceiver(MethodHandle handle) {
        return MethodHandles.dropArguments(handle.asFixedArity(), 0, Object.class);
    }
}
