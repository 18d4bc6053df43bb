package dev.ginrs.worker.calls;

import dev.ginrs.worker.MethodRef;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;

/** A method or constructor of one loader, of any visibility. It is run as it is written, never an override of it. */
public final class Callee {
    private final Executable executable;
    private final MethodHandle handle;
    private final MethodHandle spread;

    /** Finds the method or constructor, and initialises its class. */
    public Callee(ClassLoader loader, MethodRef target) throws Unrecordable {
        String name = target.name;
        try {
            Class<?> owner = Class.forName(target.owner, true, loader);
            MethodType type = MethodType.fromMethodDescriptorString(target.descriptor, loader);
            if (name.equals("<init>")) {
                if (owner.isEnum() || Classes.isAbstract(owner)) {
                    throw new Unrecordable("it is the constructor of an enum or an abstract class");
                }
                Constructor<?> constructor = owner.getDeclaredConstructor(type.parameterArray());
                executable = constructor;
                handle = withoutReceiver(Access.LOOKUP.unreflectConstructor(constructor));
            } else {
                Method method = owner.getDeclaredMethod(name, type.parameterArray());
                executable = method;
                handle = Classes.isStatic(method) ? withoutReceiver(Access.LOOKUP.unreflect(method))
                        : Access.LOOKUP.findSpecial(owner, name, type, owner).asFixedArity();
            }
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException | StackOverflowError e) {
            throw new Unrecordable(target.owner + "." + name + " cannot be loaded", e);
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
