package dev.ginrs.worker.runtime;

import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Has reflection list methods and constructors, and load the classes in their signatures, by name. The JVM does both
 * by an address, which varies.
 */
public final class MemberOrder implements ClassFileTransformer {
    private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L([^;]+);");

    private final ClassLoader systemLoader = ClassLoader.getSystemClassLoader();

    private MemberOrder() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new MemberOrder(), true);
        instrumentation.retransformClasses(Class.class);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old == Class.class) {
            return Code.change(bytes, type -> type.methods.forEach(MemberOrder::putInOrder));
        }
        // Only a program's own loaders can tell in which order they are asked.
        if (loader != null && loader != systemLoader && name != null) {
            ByName.SIGNATURES.put(name.replace('/', '.'), classesInSignatures(bytes));
        }
        return null;
    }

    private static void putInOrder(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode
                    && ((MethodInsnNode) instruction).name.matches("getDeclared(Methods|Constructors)0")) {
                int[] receiver = Code.after(Opcodes.DUP2, Opcodes.POP);
                method.instructions.insertBefore(instruction, Code.call(ByName.class, "loadSignatures", receiver));
                method.instructions.insert(instruction, Code.call(ByName.class, "sort", Code.after(Opcodes.DUP)));
            }
        }
    }

    private static SortedSet<String> classesInSignatures(byte[] bytes) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
        SortedSet<String> names = new TreeSet<>();
        for (MethodNode method : type.methods) {
            for (Matcher found = CLASS_IN_DESCRIPTOR.matcher(method.desc); found.find();) {
                names.add(found.group(1).replace('/', '.'));
            }
            for (String thrown : method.exceptions) {
                names.add(thrown.replace('/', '.'));
            }
        }
        return names;
    }
}
