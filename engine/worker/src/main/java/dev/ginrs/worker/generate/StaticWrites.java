package dev.ginrs.worker.generate;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.watch.Code;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;

/**
 * The static fields that a test has set, and that the project's other tests would find so. A call that first reads a
 * variable static is taken to keep a cache or a count. Instrumented code calls the public methods.
 */
public final class StaticWrites {
    private static final Map<Field, Object> ORIGINALS = new HashMap<>();
    /** This is the project's loader, from the start of a call until it reads a variable static. */
    private static ClassLoader setting;

    private StaticWrites() {
    }

    /** Returns what to run before a method of {@code type} uses a static field. */
    static InsnList report(ClassNode type, FieldInsnNode use) {
        InsnList code = new InsnList();
        if (use.getOpcode() == Opcodes.PUTSTATIC) {
            code.add(new LdcInsnNode(use.owner.replace('/', '.')));
            code.add(new LdcInsnNode(use.name));
            code.add(Code.call(StaticWrites.class, "write", Code.after()));
        } else if (use.owner.equals(type.name) && type.fields.stream()
                .anyMatch(field -> field.name.equals(use.name) && (field.access & Opcodes.ACC_FINAL) == 0)) {
            code.add(Code.call(StaticWrites.class, "read", Code.after()));
        }
        return code;
    }

    static void beginCall(ClassLoader loader) {
        setting = loader;
    }

    public static void read() {
        setting = null;
    }

    public static void write(String owner, String name) {
        try {
            ClassLoader loader = setting;
            Field field = loader == null ? null : Class.forName(owner, true, loader).getDeclaredField(name);
            if (field != null && !ORIGINALS.containsKey(field) && !isInitialising()) {
                ORIGINALS.put(Access.open(field), Access.read(field, null));
            }
        } catch (ReflectiveOperationException inherited) {
            Distances.noteEffect();
        }
    }

    static boolean areChanged() {
        setting = null;
        return ORIGINALS.entrySet().stream().anyMatch(entry -> {
            Object now = Access.read(entry.getKey(), null);
            boolean isValue = entry.getKey().getType().isPrimitive() || now instanceof String;
            return isValue ? !Objects.equals(now, entry.getValue()) : now != entry.getValue();
        });
    }

    static void restore() {
        ORIGINALS.forEach((field, value) -> {
            try {
                field.set(null, value);
            } catch (IllegalAccessException isOpen) {
                throw new IllegalStateException(isOpen);
            }
        });
        ORIGINALS.clear();
    }

    private static boolean isInitialising() {
        return Stream.of(new Throwable().getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
    }
}
