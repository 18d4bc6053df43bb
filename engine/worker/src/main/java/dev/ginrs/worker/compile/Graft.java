package dev.ginrs.worker.compile;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.watch.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** A class in which one method's code is replaced, again and again. The other methods are copied without parsing. */
public final class Graft {
    private final ClassReader host;
    private final MethodRef target;
    private final MethodNode declaration;

    public Graft(byte[] original, MethodRef target) {
        this.host = new ClassReader(original);
        this.target = target;
        declaration = Code.read(original, ClassReader.SKIP_CODE).methods.stream()
                .filter(method -> target.is(method.name, method.desc)).findAny().get();
    }

    /** Names the copy that {@link #withCopies} makes of one of its class files. */
    public MethodRef copy(int index) {
        return new MethodRef(target.owner, target.name + "$" + index, target.descriptor);
    }

    /** Adds many versions of the method beside the original, so that one class loader serves them all. */
    public byte[] withCopies(List<byte[]> methodClasses) {
        ClassWriter writer = new ClassWriter(host, 0);
        host.accept(writer, 0);
        // A call that an override could take must stay as it is.
        boolean callsItself = (declaration.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) != 0;
        for (int i = 0; i < methodClasses.size(); i++) {
            ClassNode code = Code.read(methodClasses.get(i), 0);
            Map<String, String> names = new HashMap<>();
            for (MethodNode method : code.methods) {
                if (callsItself || !target.is(method.name, method.desc)) {
                    names.put(code.name + "." + method.name + method.desc, method.name + "$" + i);
                }
            }
            for (MethodNode method : code.methods) {
                int access = target.is(method.name, method.desc) ? declaration.access : method.access;
                MethodVisitor copy = writer.visitMethod(access, method.name + "$" + i, method.desc, null, null);
                method.accept(new MethodRemapper(copy, new SimpleRemapper(Opcodes.ASM9, names)));
            }
        }
        return writer.toByteArray();
    }

    /** Takes a class file from {@link MethodExtractor}, with the method's new code and its lambdas. */
    public byte[] with(byte[] methodClass) {
        ClassWriter writer = new ClassWriter(host, 0);
        host.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return target.is(name, type) ? null : super.visitMethod(access, name, type, generic, thrown);
            }
        }, 0);
        new ClassReader(methodClass).accept(new ClassVisitor(Opcodes.ASM9) {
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
