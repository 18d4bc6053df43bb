package dev.ginrs.worker.runtime;

import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Small changes to single classes of the JDK, which the agent makes as it starts. */
public final class JdkPatches {
    private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L([^;]+);");

    private JdkPatches() {
    }

    /** Makes every class loader consult {@link Loaders} when the JVM asks it for a class. */
    public static void redirectLoaders(Instrumentation agent) throws UnmodifiableClassException {
        // That class must be ready before it is needed to load anything.
        Loaders.answering(null, null);
        patch(agent, ClassLoader.class, (method, instruction) -> {
            if (instruction.getPrevious() == null && method.name.equals("loadClass")
                    && method.desc.startsWith("(Ljava/lang/String;)")) {
                InsnList redirect = Code.call(Loaders.class, "answering", Code.after());
                redirect.insert(new VarInsnNode(Opcodes.ALOAD, 1));
                redirect.insert(new VarInsnNode(Opcodes.ALOAD, 0));
                redirect.add(new VarInsnNode(Opcodes.ASTORE, 0));
                method.instructions.insert(redirect);
            }
        });
    }

    /** Seeds {@code Collections.shuffle}, which EvoSuite's search calls without its own generator. */
    public static void seedShuffles(Instrumentation agent) throws UnmodifiableClassException {
        patch(agent, Collections.class, (method, instruction) -> {
            if (instruction.getOpcode() == Opcodes.INVOKESPECIAL) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                if (call.owner.equals("java/util/Random") && call.desc.equals("()V")) {
                    method.instructions.insertBefore(call, new InsnNode(Opcodes.LCONST_0));
                    call.desc = "(J)V";
                }
            }
        });
    }

    /**
     * Has reflection list methods and constructors, and load the classes in their signatures, by name. The JVM does
     * both by an address, which varies.
     */
    public static void orderMembers(Instrumentation agent) throws UnmodifiableClassException {
        patch(agent, Class.class, (method, instruction) -> {
            if (instruction instanceof MethodInsnNode
                    && ((MethodInsnNode) instruction).name.matches("getDeclared(Methods|Constructors)0")) {
                int[] receiver = Code.after(Opcodes.DUP2, Opcodes.POP);
                method.instructions.insertBefore(instruction, Code.call(ByName.class, "loadSignatures", receiver));
                method.instructions.insert(instruction, Code.call(ByName.class, "sort", Code.after(Opcodes.DUP)));
            }
        });
        ClassLoader system = ClassLoader.getSystemClassLoader();
        agent.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain in, byte[] bytes) {
                // Only a program's own loaders can tell in which order they are asked.
                if (loader != null && loader != system && name != null) {
                    ByName.SIGNATURES.put(name.replace('/', '.'), classesInSignatures(bytes));
                }
                return null;
            }
        }, true);
    }

    private static void patch(Instrumentation agent, Class<?> target, BiConsumer<MethodNode, AbstractInsnNode> change)
            throws UnmodifiableClassException {
        agent.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain in, byte[] bytes) {
                return old != target ? null : Code.changeMethods(bytes, method -> {
                    for (AbstractInsnNode instruction : method.instructions.toArray()) {
                        change.accept(method, instruction);
                    }
                });
            }
        }, true);
        agent.retransformClasses(target);
    }

    private static SortedSet<String> classesInSignatures(byte[] bytes) {
        SortedSet<String> names = new TreeSet<>();
        for (MethodNode method : Code.read(bytes, ClassReader.SKIP_CODE).methods) {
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
