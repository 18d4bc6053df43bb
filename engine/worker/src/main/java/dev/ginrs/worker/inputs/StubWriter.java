package dev.ginrs.worker.inputs;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** Writes a class whose methods return fixed values. */
public final class StubWriter {
    public static final String RESULTS = "results";
    private static final Type OBJECT = Type.getType(Object.class);
    private static final Type OBJECTS = Type.getType(Object[].class);

    private StubWriter() {
    }

    /** Its constructor takes those of {@code parent}, and then an array of results. */
    public static byte[] write(String name, Class<?> type, Constructor<?> parent, List<Method> methods) {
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
        for (Method method : methods) {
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
