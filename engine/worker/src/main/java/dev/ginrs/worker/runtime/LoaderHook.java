package dev.ginrs.worker.runtime;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Makes every class loader consult {@link Loaders} when the JVM asks it for a class. */
public final class LoaderHook implements ClassFileTransformer {
    private LoaderHook() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        // It must be ready before it is needed to load anything.
        Loaders.answering(null, null);
        instrumentation.addTransformer(new LoaderHook(), true);
        instrumentation.retransformClasses(ClassLoader.class);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old != ClassLoader.class) {
            return null;
        }
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        for (MethodNode method : type.methods) {
            if (method.name.equals("loadClass") && method.desc.startsWith("(Ljava/lang/String;)")) {
                InsnList redirect = new InsnList();
                redirect.add(new VarInsnNode(Opcodes.ALOAD, 0));
                redirect.add(new VarInsnNode(Opcodes.ALOAD, 1));
                redirect.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(Loaders.class), "answering",
                        "(Ljava/lang/ClassLoader;Ljava/lang/String;)Ljava/lang/ClassLoader;"));
                redirect.add(new VarInsnNode(Opcodes.ASTORE, 0));
                method.instructions.insert(redirect);
            }
        }
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }
}
