package dev.ginrs.worker.runtime;

import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Collections;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Seeds {@code Collections.shuffle}, which EvoSuite's search calls without its own generator. */
public final class SeededShuffle implements ClassFileTransformer {
    private SeededShuffle() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new SeededShuffle(), true);
        instrumentation.retransformClasses(Collections.class);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return old != Collections.class ? null : Code.change(bytes, type -> type.methods.forEach(SeededShuffle::seed));
    }

    private static void seed(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.INVOKESPECIAL) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                if (call.owner.equals("java/util/Random") && call.desc.equals("()V")) {
                    method.instructions.insertBefore(call, new InsnNode(Opcodes.LCONST_0));
                    call.desc = "(J)V";
                }
            }
        }
    }
}
