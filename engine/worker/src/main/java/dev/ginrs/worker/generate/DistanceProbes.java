package dev.ginrs.worker.generate;

import dev.ginrs.worker.behaviour.code.Instructions;
import dev.ginrs.worker.jdk.Trait;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Instruments the class under test for branch distances, and all project code for what makes a test unreliable. */
final class DistanceProbes {
    private static final String TEXT_TEST = "equals|equalsIgnoreCase|startsWith|endsWith|contains|contentEquals";

    final List<Goal> goals = new ArrayList<>();

    static final class Goal {
        /** This is one of entry, branch, boundary, and none for a place that only keeps the numbering. */
        String kind;
        String method;
        int line;
    }

    byte[] measure(byte[] bytes) {
        return Code.change(bytes, type -> type.methods.stream()
                .filter(method -> method.instructions.size() > 0 && !method.name.equals("<clinit>"))
                .filter(method -> (method.access & Opcodes.ACC_SYNTHETIC) == 0 || method.name.startsWith("lambda$"))
                .forEach(this::measure));
    }

    private void measure(MethodNode method) {
        AbstractInsnNode[] original = method.instructions.toArray();
        int line = Stream.of(original).filter(LineNumberNode.class::isInstance)
                .mapToInt(each -> ((LineNumberNode) each).line).findFirst().orElse(0);
        method.instructions.insert(Code.call(Distances.class, "enter", Code.after(), goal("entry", method, line)));
        AbstractInsnNode previous = null;
        for (AbstractInsnNode instruction : original) {
            line = instruction instanceof LineNumberNode ? ((LineNumberNode) instruction).line : line;
            boolean isAssertion =
                    previous instanceof FieldInsnNode && ((FieldInsnNode) previous).name.equals("$assertionsDisabled");
            if (Code.isCondition(instruction) && !isAssertion) {
                measureBranch(method, instruction, previous, line);
            } else if (!Code.cases(instruction).isEmpty()) {
                measureSwitch(method, instruction, line);
            }
            previous = instruction;
        }
    }

    private void measureBranch(MethodNode method, AbstractInsnNode jump, AbstractInsnNode previous, int line) {
        int opcode = jump.getOpcode();
        int goal = goal("branch", method, line);
        goal("branch", method, line);
        boolean orders = opcode <= Opcodes.IF_ICMPLE && (opcode - Opcodes.IFEQ) % 6 >= 2;
        goal(orders ? "boundary" : "none", method, line);
        boolean isHinted = opcode <= Opcodes.IFLE && hint(method, previous, goal);
        String probe = isHinted ? "hinted" : opcode >= Opcodes.IF_ACMPEQ ? "references" : "ints";
        int[] operands = isHinted ? Code.after(Opcodes.DUP) : Code.copyOfOperands(opcode);
        method.instructions.insertBefore(jump, Code.call(Distances.class, probe, operands, opcode, goal));
    }

    /** Makes a comparison tell how far apart its operands are. False for any other instruction. */
    private static boolean hint(MethodNode method, AbstractInsnNode comparison, int goal) {
        int opcode = comparison.getOpcode();
        if (opcode >= Opcodes.LCMP && opcode <= Opcodes.DCMPG) {
            int unordered = opcode == Opcodes.FCMPG || opcode == Opcodes.DCMPG ? 1 : -1;
            String reals = opcode < Opcodes.DCMPL ? "floats" : "doubles";
            method.instructions.insertBefore(comparison, opcode == Opcodes.LCMP
                    ? Code.call(Distances.class, "longs", Code.after())
                    : Code.call(Distances.class, reals, Code.after(), unordered));
            method.instructions.remove(comparison);
            return true;
        }
        MethodInsnNode call = comparison instanceof MethodInsnNode ? (MethodInsnNode) comparison : null;
        String operands = opcode == Opcodes.INVOKESTATIC ? "\\((L[^;]+;){2}\\)Z" : "\\(L[^;]+;\\)Z";
        if (call == null || !call.name.matches(TEXT_TEST) || !call.desc.matches(operands)) {
            return false;
        }
        method.instructions.insertBefore(call, Code.call(Distances.class, "strings", Code.after(Opcodes.DUP2), goal));
        return true;
    }

    private void measureSwitch(MethodNode method, AbstractInsnNode choice, int line) {
        List<LabelNode> labels = Code.cases(choice);
        Map<LabelNode, Integer> targets = new HashMap<>();
        int[][] cases = new int[labels.size()][];
        for (int index = 0; index < cases.length; index++) {
            int key = index == 0 ? 0 : choice instanceof TableSwitchInsnNode
                    ? ((TableSwitchInsnNode) choice).min + index - 1
                    : ((LookupSwitchInsnNode) choice).keys.get(index - 1);
            int goal = targets.computeIfAbsent(labels.get(index), it -> goal("branch", method, line));
            cases[index] = new int[] {key, goal};
        }
        Distances.SWITCHES.add(cases);
        int id = Distances.SWITCHES.size() - 1;
        method.instructions.insertBefore(choice, Code.call(Distances.class, "choose", Code.after(Opcodes.DUP), id));
    }

    private int goal(String kind, MethodNode method, int line) {
        Goal goal = new Goal();
        goal.kind = kind;
        goal.method = method.name;
        goal.line = line;
        goals.add(goal);
        return goals.size() - 1;
    }

    static byte[] watch(byte[] bytes) {
        return Instrumenter.guard(Code.change(bytes, type -> type.methods.forEach(method -> {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                boolean hasEffect = has(instruction, Trait.CHANGES_PLATFORM);
                boolean isReport = hasEffect || has(instruction, Trait.READS_PLATFORM)
                        && !method.name.equals("<clinit>") && !readsLineEnd(instruction);
                if (Instructions.names(instruction).equals("java/lang/Thread.sleep(J)V")) {
                    method.instructions.insertBefore(instruction, Code.call(Distances.class, "sleep", Code.after()));
                    method.instructions.remove(instruction);
                } else if (isReport) {
                    String report = hasEffect ? "noteEffect" : "vary";
                    method.instructions.insertBefore(instruction, Code.call(Distances.class, report, Code.after()));
                } else if (usesStatic(instruction) && !method.name.equals("<clinit>")) {
                    method.instructions.insertBefore(instruction,
                            StaticWrites.report(type, (FieldInsnNode) instruction));
                }
            }
        })));
    }

    private static boolean usesStatic(AbstractInsnNode instruction) {
        return instruction.getOpcode() == Opcodes.GETSTATIC || instruction.getOpcode() == Opcodes.PUTSTATIC;
    }

    /** Returns whether an instruction calls a method with a trait, or takes a standard stream that has it. */
    private static boolean has(AbstractInsnNode instruction, Trait trait) {
        if (instruction instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) instruction;
            return field.owner.equals("java/lang/System") && trait.includes(field.owner, field.name, field.desc);
        }
        return Instructions.calls(instruction, trait);
    }

    /**
     * The line separator differs in the run as on another machine, which shows what depends on it. The rest of the test
     * may still be asserted.
     */
    private static boolean readsLineEnd(AbstractInsnNode call) {
        return call.getPrevious() instanceof LdcInsnNode
                && "line.separator".equals(((LdcInsnNode) call.getPrevious()).cst);
    }
}
