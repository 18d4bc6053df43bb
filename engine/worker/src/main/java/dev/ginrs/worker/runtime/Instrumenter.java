package dev.ginrs.worker.runtime;

import java.util.HashSet;
import java.util.Set;
import java.util.function.ToIntBiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Adds guard steps, and probes where asked. It adds no members, so reflection sees the class as it was. */
public final class Instrumenter extends ClassVisitor {
    public static final int NO_PROBE = -1;

    private final ToIntBiFunction<String, String> probes;
    private final Set<String> tooLarge;

    private Instrumenter(ClassVisitor next, ToIntBiFunction<String, String> probes, Set<String> tooLarge) {
        super(Opcodes.ASM9, next);
        this.probes = probes;
        this.tooLarge = tooLarge;
    }

    public static byte[] guard(byte[] bytes) {
        return guard(bytes, (name, descriptor) -> NO_PROBE);
    }

    /** The function gives the probe for a method's name and descriptor. */
    public static byte[] guard(byte[] bytes, ToIntBiFunction<String, String> probes) {
        ClassReader reader = new ClassReader(bytes);
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new Instrumenter(writer, probes, tooLarge), 0);
            try {
                return writer.toByteArray();
            } catch (MethodTooLargeException e) {
                if (!tooLarge.add(e.getMethodName() + e.getDescriptor())) {
                    throw e;
                }
            }
        }
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
        return tooLarge.contains(name + descriptor) ? next : new Steps(next, probes.applyAsInt(name, descriptor));
    }

    private static final class Steps extends MethodVisitor {
        private final int probe;
        private final Set<Label> passed = new HashSet<>();

        Steps(MethodVisitor next, int probe) {
            super(Opcodes.ASM9, next);
            this.probe = probe;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (probe != NO_PROBE) {
                visitLdcInsn(probe);
                visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(Probes.class), "enter", "(I)V", false);
            }
            step();
        }

        @Override
        public void visitLabel(Label label) {
            passed.add(label);
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label target) {
            stepIfBackward(target);
            super.visitJumpInsn(opcode, target);
        }

        @Override
        public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
            stepIfBackward(otherwise, cases);
            super.visitTableSwitchInsn(min, max, otherwise, cases);
        }

        @Override
        public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
            stepIfBackward(otherwise, cases);
            super.visitLookupSwitchInsn(otherwise, keys, cases);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(Math.max(stack, 1), locals);
        }

        private void stepIfBackward(Label target, Label... others) {
            boolean backward = passed.contains(target);
            for (Label other : others) {
                backward |= passed.contains(other);
            }
            if (backward) {
                step();
            }
        }

        private void step() {
            visitMethodInsn(Opcodes.INVOKESTATIC, Type.getInternalName(Guard.class), "step", "()V", false);
        }
    }
}
