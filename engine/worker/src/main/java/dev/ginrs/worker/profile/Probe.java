package dev.ginrs.worker.profile;

import dev.ginrs.worker.profile.taps.Node;
import dev.ginrs.worker.profile.taps.Taps;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Makes a method report its entry and every exit. Four new variables hold its caller's node, its own node, and its
 * counts of blocks and work. As variables, the counts can stay in registers until the method ends.
 */
final class Probe extends MethodEditor {
    private static final String NODE = Type.getInternalName(Node.class);
    private static final String GIVES_NODE = "L" + NODE + ";";
    private static final String EXIT = "(L" + NODE + ";JJ)V";

    private final boolean hasFrames;
    private final int caller = firstSlot;
    private final int node = firstSlot + 1;
    private final int blocks = firstSlot + 2;
    private final int work = firstSlot + 4;

    Probe(MethodNode method, int classVersion) {
        super(method);
        hasFrames = (classVersion & 0xFFFF) >= V1_6;
    }

    /** Keeps the method's cost from its caller. {@code entry} names a method of {@link Node} without parameters. */
    void enterBy(String entry) {
        surround(list(onNode(entry, "()" + GIVES_NODE)), null);
    }

    /**
     * Adds the counters. Returns false, and changes nothing, for a constructor with several calls of {@code super}, as
     * Groovy writes them.
     */
    boolean count(int id, boolean withBlocks) {
        List<AbstractInsnNode> delegations = delegations();
        if (method.name.equals("<init>") && delegations.size() != 1) {
            return false;
        }
        if (withBlocks) {
            workByBlock().forEach((first, units) -> {
                Code.accompany(method, first, add(blocks, 1));
                Code.accompany(method, first, add(work, units));
            });
            Arrays.stream(code.toArray()).filter(Work::isCopy).forEach(copy -> code.insertBefore(copy, list(
                    new InsnNode(DUP), new InsnNode(ICONST_3), new InsnNode(ISHR), new InsnNode(I2L),
                    new VarInsnNode(LLOAD, work), new InsnNode(LADD), new VarInsnNode(LSTORE, work))));
        }
        // The handlers of `finally` and `synchronized` may cover themselves, and the JIT refuses a call in those.
        method.tryCatchBlocks.stream().filter(block -> block.type != null).map(block -> block.handler).distinct()
                .forEach(handler -> Code.accompany(method, Code.instructionAt(handler), tell("resume")));
        InsnList entry = list(new LdcInsnNode(id), onNode("enter", "(I)" + GIVES_NODE));
        surround(entry, delegations.isEmpty() ? null : delegations.get(0));
        return true;
    }

    private void surround(InsnList entry, AbstractInsnNode delegation) {
        for (AbstractInsnNode instruction : code.toArray()) {
            if (instruction instanceof FrameNode) {
                ((FrameNode) instruction).local = withOurs(((FrameNode) instruction).local);
            } else if (isReturn(instruction)) {
                code.insertBefore(instruction, leave("exit"));
            }
        }
        LabelNode start = new LabelNode();
        LabelNode end = new LabelNode();
        entry.insert(list(new MethodInsnNode(INVOKESTATIC, Type.getInternalName(Taps.class), "current",
                "()" + GIVES_NODE), new InsnNode(DUP), new VarInsnNode(ASTORE, caller)));
        entry.add(list(new VarInsnNode(ASTORE, node), new InsnNode(LCONST_0), new VarInsnNode(LSTORE, blocks),
                new InsnNode(LCONST_0), new VarInsnNode(LSTORE, work), start));
        code.insert(entry);
        code.add(end);
        if (delegation == null) {
            handle(start, end, Collections.emptyList(), "exit");
        } else {
            LabelNode before = new LabelNode();
            LabelNode after = new LabelNode();
            if (!((MethodInsnNode) delegation).owner.equals("java/lang/Object")) {
                code.insertBefore(delegation, tell("delegate"));
                code.insert(delegation, tell("resume"));
            }
            code.insertBefore(delegation, before);
            code.insert(delegation, after);
            handle(start, before, Collections.singletonList(UNINITIALIZED_THIS), "abort");
            handle(after, end, Collections.emptyList(), "abort");
        }
        method.maxLocals += 6;
        method.maxStack = Math.max(method.maxStack, 1) + 6;
    }

    private void handle(LabelNode start, LabelNode end, List<Object> locals, String exit) {
        LabelNode handler = new LabelNode();
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, end, handler, null));
        code.add(handler);
        if (hasFrames) {
            Object[] all = withOurs(locals).toArray();
            code.add(new FrameNode(F_NEW, all.length, all, 1, new Object[] {"java/lang/Throwable"}));
        }
        code.add(leave(exit));
        code.add(new InsnNode(ATHROW));
    }

    private List<Object> withOurs(List<Object> locals) {
        return withVariables(locals, NODE, NODE, LONG, LONG);
    }

    /** Finds a constructor's calls of {@code this} or {@code super}, which are those that no {@code new} precedes. */
    private List<AbstractInsnNode> delegations() {
        List<AbstractInsnNode> delegations = new ArrayList<>();
        int unfinished = 0;
        for (AbstractInsnNode instruction : code) {
            if (instruction.getOpcode() == NEW) {
                unfinished++;
            } else if (instruction.getOpcode() == INVOKESPECIAL
                    && ((MethodInsnNode) instruction).name.equals("<init>") && --unfinished < 0) {
                unfinished = 0;
                delegations.add(instruction);
            }
        }
        return method.name.equals("<init>") ? delegations : Collections.emptyList();
    }

    /** Gives the work of each basic block, by the block's first instruction. */
    private Map<AbstractInsnNode, Long> workByBlock() {
        Set<AbstractInsnNode> starts = blockStarts();
        Map<AbstractInsnNode, Long> units = new LinkedHashMap<>();
        AbstractInsnNode first = null;
        for (AbstractInsnNode instruction : code) {
            first = starts.contains(instruction) ? instruction : first;
            if (instruction.getOpcode() >= 0) {
                units.merge(first, (long) Work.of(instruction), Long::sum);
            }
        }
        return units;
    }

    private Set<AbstractInsnNode> blockStarts() {
        List<AbstractInsnNode> places = new ArrayList<>();
        places.add(code.getFirst());
        method.tryCatchBlocks.forEach(block -> places.add(block.handler));
        for (AbstractInsnNode instruction : code) {
            if (instruction instanceof JumpInsnNode) {
                Collections.addAll(places, ((JumpInsnNode) instruction).label, instruction.getNext());
            }
            places.addAll(Code.cases(instruction));
        }
        Set<AbstractInsnNode> starts = new HashSet<>();
        places.forEach(place -> starts.add(Code.instructionAt(place)));
        return starts;
    }

    private static InsnList add(int counter, long units) {
        AbstractInsnNode amount = units == 1 ? new InsnNode(LCONST_1) : new LdcInsnNode(units);
        return units == 0 ? list()
                : list(new VarInsnNode(LLOAD, counter), amount, new InsnNode(LADD), new VarInsnNode(LSTORE, counter));
    }

    private InsnList leave(String exit) {
        return list(new VarInsnNode(ALOAD, node), new VarInsnNode(ALOAD, caller), new VarInsnNode(LLOAD, blocks),
                new VarInsnNode(LLOAD, work), onNode(exit, EXIT));
    }

    private InsnList tell(String what) {
        return list(new VarInsnNode(ALOAD, node), onNode(what, "()V"));
    }

    private static MethodInsnNode onNode(String name, String descriptor) {
        return new MethodInsnNode(INVOKEVIRTUAL, NODE, name, descriptor);
    }
}
