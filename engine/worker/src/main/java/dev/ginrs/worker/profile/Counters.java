package dev.ginrs.worker.profile;

import dev.ginrs.worker.MethodRef;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a probe in each method of a main class. It adds no members, so reflection sees the class as it was. */
final class Counters {
    private Counters() {
    }

    /** A method that would grow too large goes without its count of blocks, and failing that without a probe. */
    static byte[] addTo(byte[] bytes, ToIntFunction<MethodRef> ids) {
        Map<String, Integer> overflows = new HashMap<>();
        while (true) {
            ClassReader reader = new ClassReader(bytes);
            ClassNode type = new ClassNode();
            reader.accept(type, ClassReader.EXPAND_FRAMES);
            for (MethodNode method : type.methods) {
                int overflowed = overflows.getOrDefault(method.name + method.desc, 0);
                if (overflowed < 2 && isCounted(type, method)) {
                    int id = ids.applyAsInt(new MethodRef(type.name.replace('/', '.'), method.name, method.desc));
                    new Probe(method, type.version).count(id, overflowed == 0);
                }
            }
            ClassWriter writer = new ClassWriter(reader, 0);
            type.accept(writer);
            try {
                return writer.toByteArray();
            } catch (MethodTooLargeException e) {
                if (overflows.merge(e.getMethodName() + e.getDescriptor(), 1, Integer::sum) > 2) {
                    return bytes;
                }
            }
        }
    }

    /** Bridges, accessors and the tables of enum switches are javac's own. */
    static boolean isCounted(ClassNode type, MethodNode method) {
        boolean isSynthetic = ((type.access | method.access) & Opcodes.ACC_SYNTHETIC) != 0;
        return method.instructions.size() > 0 && (!isSynthetic || isLambda(method));
    }

    static boolean isLambda(MethodNode method) {
        return (method.access & Opcodes.ACC_SYNTHETIC) != 0 && method.name.startsWith("lambda$");
    }
}
