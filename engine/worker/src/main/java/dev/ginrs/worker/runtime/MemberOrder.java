package dev.ginrs.worker.runtime;

import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Has reflection list methods and constructors by name. The JVM lists them by an address, which varies. */
public final class MemberOrder implements ClassFileTransformer {
    private MemberOrder() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        instrumentation.addTransformer(new MemberOrder(), true);
        instrumentation.retransformClasses(Class.class);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return old != Class.class ? null : Code.change(bytes, type -> type.methods.forEach(method -> {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode
                        && ((MethodInsnNode) instruction).name.matches("getDeclared(Methods|Constructors)0")) {
                    method.instructions.insert(instruction, Code.call(ByName.class, "sort", Code.after(Opcodes.DUP)));
                }
            }
        }));
    }
}
