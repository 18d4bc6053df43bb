package dev.ginrs.worker.runtime;

import dev.ginrs.worker.MethodRef;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A class in which one method's code is replaced, again and again. The other methods are copied without parsing. */
public final class Graft {
    private final ClassReader stock;
    private final MethodRef target;
    private final MethodNode declaration;

    public Graft(byte[] original, MethodRef target) {
        this.stock = new ClassReader(original);
        this.target = target;
        ClassNode members = new ClassNode();
        stock.accept(members, ClassReader.SKIP_CODE);
        declaration = members.methods.stream().filter(method -> target.is(method.name, method.desc)).findAny().get();
    }

    /** The scion is a class file that holds the method's new code and its lambdas. */
    public byte[] with(byte[] scion) {
        ClassWriter writer = new ClassWriter(stock, 0);
        stock.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return target.is(name, type) ? null : super.visitMethod(access, name, type, generic, thrown);
            }
        }, 0);
        new ClassReader(scion).accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                if (!target.is(name, type)) {
                    return writer.visitMethod(access, name, type, generic, thrown);
                }
                // The original's flags and annotations stay: tests may reflect on them.
                MethodVisitor method = writer.visitMethod(declaration.access, name, type, declaration.signature,
                        declaration.exceptions.toArray(new String[0]));
                declaration.accept(method);
                return method;
            }
        }, 0);
        return writer.toByteArray();
    }
}
