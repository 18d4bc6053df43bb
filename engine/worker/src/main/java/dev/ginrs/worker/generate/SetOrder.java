package dev.ginrs.worker.generate;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;

/** The order in which {@code Set.of} and {@code Map.of} iterate, which each JVM otherwise draws by chance. */
final class SetOrder implements ClassFileTransformer {
    private static final String HOLDER = "java/util/ImmutableCollections";
    private static final String[] CLASSES = Stream.of("Set12", "Set12$1", "SetN$SetNIterator", "MapN$MapNIterator")
            .map(name -> HOLDER.replace('/', '.') + "$" + name).toArray(String[]::new);
    /** Multiples of the golden ratio spread evenly. */
    private static final int STRIDE = 0x9E3779B9;

    private final int number;

    private SetOrder(int number) {
        this.number = number;
    }

    /** The same number gives the same order in every JVM. */
    static void choose(int number) throws UnmodifiableClassException {
        SetOrder order = new SetOrder(number);
        Agent.instrumentation().addTransformer(order, true);
        Agent.retransform(CLASSES);
        Agent.instrumentation().removeTransformer(order);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return old == null ? null : Code.change(bytes, type -> type.methods.forEach(method -> {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                FieldInsnNode read = instruction.getOpcode() == Opcodes.GETSTATIC ? (FieldInsnNode) instruction : null;
                if (read != null && read.owner.equals(HOLDER) && read.name.matches("REVERSE|SALT|SALT32L")) {
                    method.instructions.set(read, new LdcInsnNode(valueOf(read.name)));
                }
            }
        }));
    }

    private Object valueOf(String field) {
        if (field.equals("SALT32L")) {
            return Integer.toUnsignedLong(number * STRIDE);
        }
        return field.equals("SALT") ? number * STRIDE : number % 2;
    }
}
