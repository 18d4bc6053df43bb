package dev.ginrs.worker.generate;

import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Builds {@link Mutants} into one method: another operator, an empty result, a call left out, and another literal for
 * the JDK. Those of conditions are part of {@link DistanceProbes}.
 */
final class MutantProbes {
    /** The JVM lists the forms of an operation in this order of types. */
    private static final String[] OPERATIONS = {"ints", "longs", "floats", "doubles"};

    private final ClassNode type;
    private final MethodNode method;
    private final Goals goals;
    private final Map<AbstractInsnNode, String> literals;

    MutantProbes(ClassNode type, MethodNode method, Goals goals) {
        this.type = type;
        this.method = method;
        this.goals = goals;
        literals = JdkLiterals.in(type, method);
    }

    void mutate(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        if (literals.containsKey(instruction)) {
            String probe = opcode == Opcodes.LDC ? "text" : "character";
            method.instructions.insert(instruction, probe(probe, goals.addMutantOf(literals.get(instruction))));
        } else if (opcode >= Opcodes.IADD && opcode <= Opcodes.IINC) {
            method.instructions.insertBefore(instruction, arithmetic(instruction));
            method.instructions.remove(instruction);
        } else if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN) {
            method.instructions.insertBefore(instruction, result(Type.getReturnType(method.desc)));
        } else if (instruction instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            if (call.desc.endsWith(")V") && !call.name.equals("<init>")) {
                method.instructions.set(call, skippable(call));
            }
        }
    }

    private InsnList arithmetic(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        InsnList code = new InsnList();
        if (opcode == Opcodes.IINC) {
            IincInsnNode increment = (IincInsnNode) instruction;
            code.add(new VarInsnNode(Opcodes.ILOAD, increment.var));
            code.add(probe("ints", increment.incr, Opcodes.IADD, goals.add("mutant")));
            code.add(new VarInsnNode(Opcodes.ISTORE, increment.var));
        } else if (opcode >= Opcodes.ISHL) {
            int width = (opcode - Opcodes.ISHL) % 2;
            if (width == 1 && opcode <= Opcodes.LUSHR) {
                code.add(new InsnNode(Opcodes.I2L));
            }
            code.add(probe(OPERATIONS[width], opcode - width, goals.add("mutant")));
        } else if (opcode >= Opcodes.INEG) {
            int width = opcode - Opcodes.INEG;
            code.add(probe("sign", goals.add("mutant")));
            if (width > 0) {
                code.add(new InsnNode(Opcodes.I2L + width - 1));
            }
            code.add(new InsnNode(Opcodes.IMUL + width));
        } else {
            int width = (opcode - Opcodes.IADD) % OPERATIONS.length;
            code.add(probe(OPERATIONS[width], opcode - width, goals.add("mutant")));
        }
        return code;
    }

    private InsnList result(Type result) {
        int mutant = goals.add("mutant");
        if (result.getSort() >= Type.ARRAY) {
            int empty = Math.max(0, Mutants.EMPTY_TYPES.indexOf(result.getClassName()));
            InsnList code = probe("objectResult", empty, mutant);
            code.add(new TypeInsnNode(Opcodes.CHECKCAST, result.getInternalName()));
            return code;
        } else if (result.getSort() > Type.INT) {
            return probe(result.getClassName() + "Result", mutant);
        }
        InsnList code = probe("intResult", 0, mutant);
        if (result.getSort() == Type.BOOLEAN) {
            code.add(probe("intResult", 1, goals.add("mutant")));
        }
        return code;
    }

    /** The jump around the call is in a new method, so that the frames of the old one stay true. */
    private MethodInsnNode skippable(MethodInsnNode call) {
        int mutant = goals.add("mutant");
        List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        if (call.getOpcode() != Opcodes.INVOKESTATIC) {
            operands.add(0, Type.getObjectType(call.getOpcode() == Opcodes.INVOKESPECIAL ? type.name : call.owner));
        }
        String descriptor = Type.getMethodDescriptor(Type.VOID_TYPE, operands.toArray(new Type[0]));
        MethodNode detour = new MethodNode(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC,
                "gin$call" + mutant, descriptor, null, null);
        Label end = new Label();
        detour.instructions.add(probe("strikes", mutant));
        detour.visitJumpInsn(Opcodes.IFNE, end);
        new GeneratorAdapter(detour, detour.access, detour.name, detour.desc).loadArgs();
        call.accept(detour);
        detour.visitLabel(end);
        if ((short) type.version >= Opcodes.V1_6) {
            detour.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        }
        detour.visitInsn(Opcodes.RETURN);
        type.methods.add(detour);
        boolean isInterface = (type.access & Opcodes.ACC_INTERFACE) != 0;
        return new MethodInsnNode(Opcodes.INVOKESTATIC, type.name, detour.name, detour.desc, isInterface);
    }

    private static InsnList probe(String name, int... numbers) {
        return Code.call(Mutants.class, name, Code.after(), numbers);
    }
}
