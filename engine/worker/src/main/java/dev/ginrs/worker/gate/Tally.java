package dev.ginrs.worker.gate;

import dev.ginrs.worker.profile.taps.Taps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Makes one method, read with expanded frames, add up its work in a variable and report it when it returns. What runs
 * as machine code, such as copying, searching a string or hashing, is charged by its length.
 */
final class Tally implements Opcodes {
    /** A method with less work and no loop is paid for by its caller, so that it stays cheap to call. */
    private static final int LEAST_COUNTED = 20;
    private static final int EXTRA_STACK = 4;

    private final MethodNode method;
    private final InsnList code;
    private final int units;
    private final boolean isSearch;
    private final boolean isDigest;
    private final boolean isException;
    private final Set<LabelNode> targets = new HashSet<>();

    Tally(String owner, MethodNode method) {
        this.method = method;
        code = method.instructions;
        units = method.maxLocals;
        isSearch = owner.equals("java/lang/String") && method.name.equals("indexOf")
                && (method.desc.equals("(II)I") || method.desc.equals("(Ljava/lang/String;I)I")
                        || method.desc.equals("(Ljava/lang/String;)I"));
        isDigest = owner.equals("sun/security/provider/DigestBase") && method.name.equals("engineUpdate")
                && method.desc.equals("([BII)V");
        isException = owner.equals("java/lang/Throwable") && method.name.equals("<init>");
    }

    /** False if the method is not worth counting. */
    boolean add() {
        if (!survey() && !isSearch && !isDigest && !isException) {
            return false;
        }
        int pending = isException ? Work.exception : 0;
        for (AbstractInsnNode instruction : code.toArray()) {
            int opcode = instruction.getOpcode();
            pending += weight(instruction);
            // From IFEQ to RETURN lie all jumps, switches and returns.
            if (opcode >= IFEQ && opcode <= RETURN || opcode == ATHROW || instruction instanceof JumpInsnNode
                    || targets.contains(instruction)) {
                if (pending > 0) {
                    code.insertBefore(instruction, new IincInsnNode(units, Math.min(pending, Short.MAX_VALUE)));
                }
                pending = 0;
            }
            if (instruction instanceof FrameNode) {
                ((FrameNode) instruction).local = withUnits(((FrameNode) instruction).local);
            } else if (Work.isCopy(instruction)) {
                code.insertBefore(instruction, new InsnNode(DUP));
                code.insertBefore(instruction, chargeElements());
            } else if (opcode >= IRETURN && opcode <= RETURN) {
                code.insertBefore(instruction, report());
            }
        }
        code.insert(isDigest
                ? list(new VarInsnNode(ILOAD, 3), new InsnNode(ICONST_3), new InsnNode(ISHL), store())
                : list(new InsnNode(ICONST_0), store()));
        method.maxLocals++;
        method.maxStack += EXTRA_STACK;
        return true;
    }

    /** Finds the targets of jumps, and tells whether the method loops, copies or is long. */
    private boolean survey() {
        Set<AbstractInsnNode> passed = new HashSet<>();
        boolean grows = false;
        int work = 0;
        for (AbstractInsnNode instruction : code) {
            work += weight(instruction);
            grows |= Work.isCopy(instruction);
            if (instruction instanceof LabelNode) {
                passed.add(instruction);
            } else if (instruction instanceof JumpInsnNode) {
                targets.add(((JumpInsnNode) instruction).label);
                grows |= passed.contains(((JumpInsnNode) instruction).label);
            } else if (instruction instanceof TableSwitchInsnNode) {
                targets.add(((TableSwitchInsnNode) instruction).dflt);
                targets.addAll(((TableSwitchInsnNode) instruction).labels);
            } else if (instruction instanceof LookupSwitchInsnNode) {
                targets.add(((LookupSwitchInsnNode) instruction).dflt);
                targets.addAll(((LookupSwitchInsnNode) instruction).labels);
            }
        }
        return grows || work >= LEAST_COUNTED;
    }

    private InsnList report() {
        InsnList report = new InsnList();
        if (isSearch) {
            // The characters passed: up to the result, or for -1 up to the end, from where the search began.
            report.add(list(new InsnNode(DUP), new LdcInsnNode(Integer.MAX_VALUE), new InsnNode(IAND),
                    new VarInsnNode(ALOAD, 0), new MethodInsnNode(INVOKEVIRTUAL, "java/lang/String", "length", "()I"),
                    math("min")));
            if (method.desc.endsWith("I)I")) {
                report.add(list(new VarInsnNode(ILOAD, 2), new InsnNode(ICONST_0), math("max"), new InsnNode(ISUB),
                        new InsnNode(ICONST_0), math("max")));
            }
            report.add(chargeElements());
        }
        report.add(list(new VarInsnNode(ILOAD, units),
                new MethodInsnNode(INVOKESTATIC, "java/lang/Integer", "toUnsignedLong", "(I)J"),
                new MethodInsnNode(INVOKESTATIC, Type.getInternalName(Taps.class), "work", "(J)V")));
        return report;
    }

    /** Takes a number of elements from the stack. Machine code handles about eight in one operation. */
    private InsnList chargeElements() {
        return list(new InsnNode(ICONST_3), new InsnNode(ISHR), new VarInsnNode(ILOAD, units), new InsnNode(IADD),
                store());
    }

    private List<Object> withUnits(List<Object> locals) {
        List<Object> all = new ArrayList<>(locals);
        int slots = all.size() + Collections.frequency(all, LONG) + Collections.frequency(all, DOUBLE);
        all.addAll(Collections.nCopies(units - slots, TOP));
        all.add(INTEGER);
        return all;
    }

    private VarInsnNode store() {
        return new VarInsnNode(ISTORE, units);
    }

    private static int weight(AbstractInsnNode instruction) {
        boolean isCall = instruction instanceof MethodInsnNode;
        return Work.of(instruction.getOpcode(), isCall ? ((MethodInsnNode) instruction).owner : null);
    }

    private static MethodInsnNode math(String name) {
        return new MethodInsnNode(INVOKESTATIC, "java/lang/Math", name, "(II)I");
    }

    private static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }
}
