package dev.ginrs.worker.graphs;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Writes a {@code main} that calls the entry points. Each framework has its own idea of what an entry point is given,
 * and this leaves them none to differ on. Every object that is made or returned may be any later receiver or argument.
 * The classes are only analysed, never run.
 */
public final class WriteDriver implements Operation {
    private static final Type OBJECT = Type.getType(Object.class);
    private static final Type DRIVER = Type.getObjectType("gin/Driver");
    private static final int CALLS_IN_A_PART = 200;
    private static final int PUBLIC_STATIC = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;

    private List<Entry> entries;

    private static final class Entry {
        MethodRef method;
        int access;
        boolean isInInterface;
    }

    private static final class Driver {
        final Map<String, byte[]> classes = new TreeMap<>();
    }

    @Override
    public Driver run(Channel channel) {
        Driver driver = new Driver();
        ClassWriter top = begin(DRIVER);
        top.visitField(PUBLIC_STATIC, "objects", OBJECT.getDescriptor(), null, null);
        GeneratorAdapter main =
                new GeneratorAdapter(PUBLIC_STATIC, Method.getMethod("void main(String[])"), null, null, top);
        for (int start = 0; start < entries.size(); start += CALLS_IN_A_PART) {
            Type name = Type.getObjectType(DRIVER.getInternalName() + start / CALLS_IN_A_PART);
            ClassWriter part = begin(name);
            GeneratorAdapter code =
                    new GeneratorAdapter(PUBLIC_STATIC, Method.getMethod("void run()"), null, null, part);
            entries.stream().skip(start).limit(CALLS_IN_A_PART).forEach(entry -> call(entry, code));
            end(code);
            driver.classes.put(name.getClassName(), part.toByteArray());
            main.invokeStatic(name, Method.getMethod("void run()"));
        }
        end(main);
        driver.classes.put(DRIVER.getClassName(), top.toByteArray());
        return driver;
    }

    private static ClassWriter begin(Type name) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(Opcodes.V1_8, Opcodes.ACC_PUBLIC, name.getInternalName(), null, OBJECT.getInternalName(), null);
        return writer;
    }

    private static void end(GeneratorAdapter code) {
        code.returnValue();
        code.endMethod();
    }

    private static void call(Entry entry, GeneratorAdapter code) {
        MethodRef method = entry.method;
        Type owner = Type.getObjectType(method.owner.replace('.', '/'));
        boolean isConstructor = method.name.equals("<init>");
        int opcode = (entry.access & Opcodes.ACC_STATIC) != 0 ? Opcodes.INVOKESTATIC
                : isConstructor ? Opcodes.INVOKESPECIAL
                : entry.isInInterface ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
        if (isConstructor) {
            code.newInstance(owner);
            code.dup();
        } else if (opcode != Opcodes.INVOKESTATIC) {
            push(owner, code);
        }
        for (Type parameter : Type.getArgumentTypes(method.descriptor)) {
            push(parameter, code);
        }
        code.visitMethodInsn(opcode, owner.getInternalName(), method.name, method.descriptor, entry.isInInterface);
        Type result = isConstructor ? owner : Type.getReturnType(method.descriptor);
        if (result.getSort() >= Type.ARRAY) {
            code.putStatic(DRIVER, "objects", OBJECT);
        } else if (result.getSize() > 0) {
            code.visitInsn(result.getSize() == 1 ? Opcodes.POP : Opcodes.POP2);
        }
    }

    private static void push(Type type, GeneratorAdapter code) {
        if (type.getSort() >= Type.ARRAY) {
            code.getStatic(DRIVER, "objects", OBJECT);
            code.checkCast(type);
        } else {
            code.push(0);
            code.cast(Type.INT_TYPE, type.getSort() > Type.INT ? type : Type.INT_TYPE);
        }
    }
}
