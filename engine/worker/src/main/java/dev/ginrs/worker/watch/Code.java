package dev.ginrs.worker.watch;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Adds calls to bytecode. Nothing here adds a jump, so a method's frames stay true. */
public final class Code {
    private Code() {
    }

    /** Takes the flags of {@link ClassReader#accept}. */
    public static ClassNode read(byte[] bytes, int flags) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, flags);
        return type;
    }

    /** Reads the declarations and instructions of a class, without debug information or frames. */
    public static ClassNode readBare(byte[] bytes) {
        return read(bytes, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    public static byte[] changeMethods(byte[] bytes, Consumer<MethodNode> change) {
        return change(bytes, type -> type.methods.forEach(change));
    }

    /** Changes a class. One that would grow too large stays as it is. */
    public static byte[] change(byte[] bytes, Consumer<ClassNode> change) {
        ClassNode type = read(bytes, 0);
        change.accept(type);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        try {
            return writer.toByteArray();
        } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
            return bytes;
        }
    }

    /** Runs the prelude, pushes the numbers, and calls the static method with that name. */
    public static InsnList call(Class<?> owner, String name, int[] prelude, int... numbers) {
        InsnList code = new InsnList();
        Arrays.stream(prelude).forEach(opcode -> code.add(new InsnNode(opcode)));
        Arrays.stream(numbers).forEach(number -> code.add(new LdcInsnNode(number)));
        Method method = Arrays.stream(owner.getMethods()).filter(each -> each.getName().equals(name)).findAny().get();
        code.add(new MethodInsnNode(
                Opcodes.INVOKESTATIC, Type.getInternalName(owner), name, Type.getMethodDescriptor(method), false));
        return code;
    }

    /** Pushes an array of the values on top of the stack, which pass through the variables from {@code spare} on. */
    public static InsnList copyOfStack(List<Type> types, int spare) {
        MethodNode code = new MethodNode();
        GeneratorAdapter adapter = new GeneratorAdapter(code, Opcodes.ACC_STATIC, "", "()V");
        for (int i = types.size() - 1; i >= 0; i--) {
            code.visitVarInsn(types.get(i).getOpcode(Opcodes.ISTORE), spare + 2 * i);
        }
        for (int i = 0; i < types.size(); i++) {
            code.visitVarInsn(types.get(i).getOpcode(Opcodes.ILOAD), spare + 2 * i);
        }
        adapter.push(types.size());
        adapter.newArray(Type.getType(Object.class));
        for (int i = 0; i < types.size(); i++) {
            adapter.dup();
            adapter.push(i);
            code.visitVarInsn(types.get(i).getOpcode(Opcodes.ILOAD), spare + 2 * i);
            adapter.valueOf(types.get(i));
            adapter.arrayStore(Type.getType(Object.class));
        }
        return code.instructions;
    }

    public static int[] after(int... opcodes) {
        return opcodes;
    }

    /** Returns the opcodes that copy the operands of a conditional jump, with zero or null for a missing second. */
    public static int[] copyOfOperands(int jump) {
        if (jump >= Opcodes.IFNULL) {
            return after(Opcodes.DUP, Opcodes.ACONST_NULL);
        }
        return jump <= Opcodes.IFLE ? after(Opcodes.DUP, Opcodes.ICONST_0) : after(Opcodes.DUP2);
    }

    /** The first instruction at or after a place, or null. */
    public static AbstractInsnNode instructionAt(AbstractInsnNode place) {
        AbstractInsnNode next = place;
        while (next != null && next.getOpcode() < 0) {
            next = next.getNext();
        }
        return next;
    }

    /** Makes code run whenever the instruction does. */
    public static void accompany(MethodNode method, AbstractInsnNode instruction, InsnList code) {
        // Frames name a new object by the label just before its instruction.
        if (instruction.getOpcode() == Opcodes.NEW) {
            method.instructions.insert(instruction, code);
        } else {
            method.instructions.insertBefore(instruction, code);
        }
    }

    public static boolean isCondition(AbstractInsnNode instruction) {
        return instruction instanceof JumpInsnNode
                && instruction.getOpcode() != Opcodes.GOTO && instruction.getOpcode() != Opcodes.JSR;
    }

    /** Whether a conditional jump on two integers is taken. One with a single operand compares it with zero. */
    public static boolean jumps(int opcode, double left, double right) {
        switch ((opcode - Opcodes.IFEQ) % 6) {
            case 0:
                return left == right;
            case 1:
                return left != right;
            case 2:
                return left < right;
            case 3:
                return left >= right;
            case 4:
                return left > right;
            default:
                return left <= right;
        }
    }

    /** Where a switch may go, its default first. Empty for any other instruction. */
    public static List<LabelNode> cases(AbstractInsnNode instruction) {
        List<LabelNode> labels = new ArrayList<>();
        if (instruction instanceof TableSwitchInsnNode) {
            labels.add(((TableSwitchInsnNode) instruction).dflt);
            labels.addAll(((TableSwitchInsnNode) instruction).labels);
        } else if (instruction instanceof LookupSwitchInsnNode) {
            labels.add(((LookupSwitchInsnNode) instruction).dflt);
            labels.addAll(((LookupSwitchInsnNode) instruction).labels);
        }
        return labels;
    }
}
