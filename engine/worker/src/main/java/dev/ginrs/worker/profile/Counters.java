package dev.ginrs.worker.profile;

import dev.ginrs.worker.MethodRef;
import java.util.function.ToIntFunction;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a probe in each method of a main class. It adds no members, so reflection sees the class as it was. */
final class Counters {
    private Counters() {
    }

    /** A method that would grow too large goes without its count of blocks, and failing that without a probe. */
    static byte[] addTo(String name, byte[] bytes, ToIntFunction<MethodRef> ids) {
        byte[] counted = Rewriting.of(name, bytes, (type, overflows) -> {
            for (MethodNode method : type.methods) {
                int overflowed = overflows.getOrDefault(method.name + method.desc, 0);
                if (overflowed < 2 && isCounted(type, method)) {
                    int id = ids.applyAsInt(new MethodRef(name, method.name, method.desc));
                    if (!new Probe(method, type.version).count(id, overflowed == 0)) {
                        Rewriting.leaveUncounted(name, method.name, method.desc);
                    }
                }
            }
            return true;
        });
        return counted == null ? bytes : counted;
    }

    /** Bridges, accessors and the tables of enum switches are not counted, since javac wrote them. */
    static boolean isCounted(ClassNode type, MethodNode method) {
        boolean isSynthetic = ((type.access | method.access) & Opcodes.ACC_SYNTHETIC) != 0;
        return method.instructions.size() > 0 && (!isSynthetic || isLambda(method));
    }

    static boolean isLambda(MethodNode method) {
        return (method.access & Opcodes.ACC_SYNTHETIC) != 0 && method.name.startsWith("lambda$");
    }
}
