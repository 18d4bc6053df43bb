package dev.ginrs.worker.runtime;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Makes a class's static initialiser tell {@link Probes} when it starts and ends. */
public final class Initialisers extends MethodVisitor {
    private Initialisers(MethodVisitor next) {
        super(Opcodes.ASM9, next);
    }

    public static byte[] mark(byte[] bytes) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                return name.equals("<clinit>") ? new Initialisers(method) : method;
            }
        }, 0);
        try {
            return writer.toByteArray();
        } catch (MethodTooLargeException full) {
            return bytes;
        }
    }

    @Override
    public void visitCode() {
        super.visitCode();
        tell("enterInitialiser");
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode == Opcodes.RETURN) {
            tell("leaveInitialiser");
        }
        super.visitInsn(opcode);
    }

    private void tell(String event) {
        visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(Probes.class), event, "()V", false);
    }
}
