package dev.ginrs.worker.watch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What to see in main code as tests run. A site's name is its class, its line, and for a predicate its subject. */
public final class Watching {
    private static final List<String> SCALARS = Arrays.asList("I", "C", "S", "B", "J", "D");
    private static final int MOST_PAIRS = 6;

    private Kind kind;
    /** Top-level classes. With none, all are watched. */
    private Set<String> classes;

    private enum Kind { BLOCKS, LINES, PREDICATES }

    public byte[] apply(String name, byte[] bytes) {
        String top = name.replaceFirst("\\$.*", "");
        if (!classes.isEmpty() && !classes.contains(top)) {
            return bytes;
        }
        return Code.changeMethods(bytes, method -> {
            if (kind == Kind.BLOCKS) {
                countBlocks(method);
            } else {
                mark(top, method);
            }
        });
    }

    private static void countBlocks(MethodNode method) {
        List<AbstractInsnNode> starts = new ArrayList<>(Collections.singleton(method.instructions.getFirst()));
        method.tryCatchBlocks.forEach(block -> starts.add(block.handler));
        for (AbstractInsnNode instruction : method.instructions) {
            starts.addAll(Code.cases(instruction));
            if (instruction instanceof JumpInsnNode) {
                starts.add(((JumpInsnNode) instruction).label);
                starts.add(instruction.getNext());
            }
        }
        for (AbstractInsnNode start : starts.stream().map(Code::instructionAt).filter(Objects::nonNull)
                .collect(Collectors.toSet())) {
            Code.accompany(method, start, Code.call(Sightings.class, "block", Code.after()));
        }
    }

    private void mark(String owner, MethodNode method) {
        List<AbstractInsnNode> original = Arrays.asList(method.instructions.toArray());
        Map<Integer, Integer> branches = new HashMap<>();
        int line = 0;
        for (int index = 0; index < original.size(); index++) {
            AbstractInsnNode instruction = original.get(index);
            line = instruction instanceof LineNumberNode ? ((LineNumberNode) instruction).line : line;
            String place = owner + ":" + line;
            if (kind == Kind.LINES) {
                if (instruction instanceof LineNumberNode && Code.instructionAt(instruction) != null) {
                    InsnList call = Code.call(Sightings.class, "line", Code.after(), Sightings.site(place));
                    Code.accompany(method, Code.instructionAt(instruction), call);
                }
            } else if (Code.isCondition(instruction)) {
                int site = Sightings.site(place + ":branch " + branches.merge(line, 1, Integer::sum));
                method.instructions.insertBefore(instruction, branch(instruction.getOpcode(), site));
            } else if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.ARETURN) {
                int site = Sightings.site(place + ":return");
                method.instructions.insertBefore(instruction, result(instruction.getOpcode(), site));
            } else if (storedSlot(instruction) >= 0) {
                method.instructions.insert(instruction, pairs(inScope(method, original, index), instruction, place));
            }
        }
    }

    private static InsnList branch(int opcode, int site) {
        if (opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL) {
            return Code.call(Sightings.class, "references", Code.after(Opcodes.DUP, Opcodes.ACONST_NULL), site);
        } else if (opcode >= Opcodes.IF_ACMPEQ) {
            return Code.call(Sightings.class, "references", Code.after(Opcodes.DUP2), site);
        }
        int[] operands = opcode <= Opcodes.IFLE ? Code.after(Opcodes.DUP, Opcodes.ICONST_0) : Code.after(Opcodes.DUP2);
        return Code.call(Sightings.class, "branch", operands, opcode, site);
    }

    private static InsnList result(int opcode, int site) {
        if (opcode == Opcodes.ARETURN) {
            return branch(Opcodes.IFNULL, site);
        }
        int copy = opcode == Opcodes.LRETURN || opcode == Opcodes.DRETURN ? Opcodes.DUP2 : Opcodes.DUP;
        int widen = new int[] {Opcodes.I2D, Opcodes.L2D, Opcodes.F2D, Opcodes.NOP}[opcode - Opcodes.IRETURN];
        return Code.call(Sightings.class, "order", Code.after(copy, widen, Opcodes.DCONST_0), site);
    }

    private static int storedSlot(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        if (opcode == Opcodes.IINC) {
            return ((IincInsnNode) instruction).var;
        }
        return opcode >= Opcodes.ISTORE && opcode <= Opcodes.DSTORE ? ((VarInsnNode) instruction).var : -1;
    }

    /** The scalars that have a value just after a store. A variable's range begins there. */
    private static List<LocalVariableNode> inScope(MethodNode method, List<AbstractInsnNode> original, int store) {
        List<LocalVariableNode> all = method.localVariables == null ? Collections.emptyList() : method.localVariables;
        int slot = storedSlot(original.get(store));
        return all.stream().filter(local -> SCALARS.contains(local.desc))
                .filter(local -> original.indexOf(local.start) <= (local.index == slot ? store + 1 : store))
                .filter(local -> store < original.indexOf(local.end))
                .collect(Collectors.toList());
    }

    private static InsnList pairs(List<LocalVariableNode> scope, AbstractInsnNode store, String place) {
        InsnList code = new InsnList();
        scope.stream().filter(local -> local.index == storedSlot(store)).limit(1).forEach(stored -> scope.stream()
                .filter(other -> other.index != stored.index && other.desc.equals(stored.desc)).limit(MOST_PAIRS)
                .forEach(other -> {
                    load(stored, code);
                    load(other, code);
                    int site = Sightings.site(place + ":" + stored.name + " " + other.name);
                    code.add(Code.call(Sightings.class, "order", Code.after(), site));
                }));
        return code;
    }

    private static void load(LocalVariableNode local, InsnList code) {
        code.add(new VarInsnNode(Type.getType(local.desc).getOpcode(Opcodes.ILOAD), local.index));
        if (!local.desc.equals("D")) {
            code.add(new InsnNode(local.desc.equals("J") ? Opcodes.L2D : Opcodes.I2D));
        }
    }
}
