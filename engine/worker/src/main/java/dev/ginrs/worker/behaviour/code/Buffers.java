package dev.ginrs.worker.behaviour.code;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.JumpInsnNode;

/** Recognises a project's own {@code StringWriter}, which many write to be rid of its lock. */
final class Buffers {
    private static final String CALLS = "java/lang/(StringBuilder\\.(<init>\\(I?\\)|append|toString)|String\\.valueOf"
            + "|CharSequence\\.subSequence|\\w+Exception\\.<init>).*|java/io/Writer\\.<init>.*";

    private Buffers() {
    }

    /** Says whether a class is a writer that only hands what it gets to one builder, and gives that builder's text. */
    static boolean isPlain(Program program, ClassNode type) {
        return "java/io/Writer".equals(type.superName) && type.fields.size() == 1
                && type.fields.get(0).desc.equals("Ljava/lang/StringBuilder;")
                && (type.fields.get(0).access & (Opcodes.ACC_FINAL | Opcodes.ACC_STATIC)) == Opcodes.ACC_FINAL
                && program.declared(type.name, "toString", "()Ljava/lang/String;") != null
                && program.bodies(type).stream().allMatch(Buffers::isPlain);
    }

    private static boolean isPlain(Body body) {
        long additions = body.values()
                .filter(value -> value.call() != null && value.call().name.matches("append|write"))
                .count();
        return additions == (body.method.name.matches("append|write") ? 1 : 0)
                && body.values().allMatch(Buffers::isPlain);
    }

    /** Only bounds and nulls may be tested, and no text may be made or computed. */
    private static boolean isPlain(Value value) {
        if (value.call() != null) {
            return value.names().matches(CALLS) || value.call().owner.equals(value.body.owner.name);
        } else if (value.insn instanceof JumpInsnNode) {
            return value.within(Opcodes.IFNULL, Opcodes.IFNONNULL) || value.body.method.desc.contains("II)")
                    || value.body.isNamed("<init>");
        } else if (value.is(Opcodes.LDC)) {
            return "null".equals(value.literal()) || value.body.isNamed("<init>");
        }
        return value.within(Opcodes.ILOAD, Opcodes.ALOAD) || value.within(Opcodes.IRETURN, Opcodes.RETURN)
                || value.within(Opcodes.GETFIELD, Opcodes.PUTFIELD) || value.within(Opcodes.POP, Opcodes.DUP)
                || value.within(Opcodes.ARRAYLENGTH, Opcodes.ATHROW) || value.is(Opcodes.ASTORE)
                || value.is(Opcodes.NEW) || value.is(Opcodes.I2C)
                || value.is(Opcodes.IADD) && value.body.method.desc.contains("II)");
    }
}
