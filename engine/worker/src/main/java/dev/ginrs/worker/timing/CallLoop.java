package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Access;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * A generated loop that makes one call for each row of inputs. The method is a constant to the JIT, as in a plain call,
 * while inputs come from arrays and results go to an array, so that nothing is folded or found dead. Each side has a
 * class of its own, and so its own profile.
 */
final class CallLoop {
    private static final String NAME = "GinCallLoop";
    private static final Type HANDLE = Type.getType(MethodHandle.class);
    private static final Type OBJECT = Type.getType(Object.class);

    private CallLoop() {
    }

    /**
     * The loop takes an {@code Object[]} of columns: an array for each input, and last one for the results. It returns
     * how many calls threw.
     */
    static MethodHandle over(MethodHandle callee) throws ReflectiveOperationException {
        MethodHandle erased = callee.asType(callee.type().erase());
        Class<?> loop = new Home(erased).define(generate(erased.type()));
        return Access.LOOKUP.findStatic(loop, "pass", MethodType.methodType(int.class, Object[].class));
    }

    /** Returns the element type of each column. */
    static Class<?>[] columns(MethodType callee) {
        MethodType erased = callee.erase();
        Class<?> result = erased.returnType() == void.class ? Object.class : erased.returnType();
        return erased.appendParameterTypes(result).parameterArray();
    }

    private static byte[] generate(MethodType callee) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, NAME, null, OBJECT.getInternalName(), null);
        writer.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, "CALLEE", HANDLE.getDescriptor(), null, null);

        GeneratorAdapter initialiser = staticMethod(writer, "void <clinit>()");
        initialiser.push(Type.getObjectType(NAME));
        initialiser.invokeVirtual(Type.getType(Class.class), Method.getMethod("ClassLoader getClassLoader()"));
        initialiser.invokeInterface(Type.getType(Supplier.class), Method.getMethod("Object get()"));
        initialiser.checkCast(HANDLE);
        initialiser.putStatic(Type.getObjectType(NAME), "CALLEE", HANDLE);
        initialiser.returnValue();
        initialiser.endMethod();

        pass(staticMethod(writer, "int pass(Object[])"), callee);
        return writer.toByteArray();
    }

    private static void pass(GeneratorAdapter code, MethodType callee) {
        Class<?>[] elements = columns(callee);
        int[] columns = new int[elements.length];
        for (int i = 0; i < columns.length; i++) {
            Type array = Type.getType("[" + Type.getDescriptor(elements[i]));
            columns[i] = code.newLocal(array);
            code.loadArg(0);
            code.push(i);
            code.arrayLoad(OBJECT);
            code.checkCast(array);
            code.storeLocal(columns[i]);
        }
        int results = columns.length - 1;
        int row = counter(code);
        int thrown = counter(code);
        Label call = code.newLabel();
        Label next = code.newLabel();
        Label handler = code.newLabel();
        Label done = code.newLabel();
        code.visitTryCatchBlock(call, next, handler, null);

        Label test = code.mark();
        code.loadLocal(row);
        code.loadLocal(columns[results]);
        code.arrayLength();
        code.ifICmp(GeneratorAdapter.GE, done);
        code.mark(call);
        boolean returns = callee.returnType() != void.class;
        if (returns) {
            code.loadLocal(columns[results]);
            code.loadLocal(row);
        }
        code.getStatic(Type.getObjectType(NAME), "CALLEE", HANDLE);
        for (int i = 0; i < results; i++) {
            code.loadLocal(columns[i]);
            code.loadLocal(row);
            code.arrayLoad(Type.getType(elements[i]));
        }
        code.invokeVirtual(HANDLE, new Method("invokeExact", callee.toMethodDescriptorString()));
        if (returns) {
            code.arrayStore(Type.getType(elements[results]));
        }
        code.mark(next);
        code.iinc(row, 1);
        code.goTo(test);

        code.mark(handler);
        code.pop();
        code.iinc(thrown, 1);
        code.goTo(next);

        code.mark(done);
        code.loadLocal(thrown);
        code.returnValue();
        code.endMethod();
    }

    private static int counter(GeneratorAdapter code) {
        int local = code.newLocal(Type.INT_TYPE);
        code.push(0);
        code.storeLocal(local);
        return local;
    }

    private static GeneratorAdapter staticMethod(ClassWriter writer, String declaration) {
        return new GeneratorAdapter(Opcodes.ACC_STATIC, Method.getMethod(declaration), null, null, writer);
    }

    /** Hands the generated class its constant. */
    private static final class Home extends ClassLoader implements Supplier<MethodHandle> {
        private final MethodHandle callee;

        Home(MethodHandle callee) {
            this.callee = callee;
        }

        @Override
        public MethodHandle get() {
            return callee;
        }

        Class<?> define(byte[] bytes) throws ClassNotFoundException {
            defineClass(NAME, bytes, 0, bytes.length);
            return Class.forName(NAME, true, this);
        }
    }
}
