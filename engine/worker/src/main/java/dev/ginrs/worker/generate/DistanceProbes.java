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
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Instruments the class under test for branch distances, and all project code for what makes a test unreliable. */
final class DistanceProbes {
    private static final String TEXT_TEST = "equals|equalsIgnoreCase|startsWith|endsWith|contains|contentEquals";
    /** A longer method gets only the mutants of its conditions, since it must stay within the JVM's limit. */
    private static final int MOST_INSTRUCTIONS_MUTATED = 3000;

    final Goals goals = new Goals();

    byte[] measure(byte[] bytes) {
        return Code.change(bytes, type -> new ArrayList<>(type.methods).stream()
                .filter(method -> method.instructions.size() > 0 && !method.name.equals("<clinit>"))
                .filter(method -> (method.access & Opcodes.ACC_SYNTHETIC) == 0 || method.name.startsWith("lambda$"))
                .forEach(method -> measure(type, method)));
    }

    private void measure(ClassNode type, MethodNode method) {
        AbstractInsnNode[] original = method.instructions.toArray();
        MutantProbes mutants = new MutantProbes(type, method, goals);
        goals.enter(method);
        method.instructions.insert(Code.call(Distances.class, "enter", Code.after(), goals.add("entry")));
        AbstractInsnNode previous = null;
        for (AbstractInsnNode instruction : original) {
            goals.pass(instruction);
            boolean isAssertion =
                    previous instanceof FieldInsnNode && ((FieldInsnNode) previous).name.equals("$assertionsDisabled");
            if (Code.isCondition(instruction) && !isAssertion) {
                measureBranch(method, (JumpInsnNode) instruction, previous);
            } else if (!Code.cases(instruction).isEmpty()) {
                measureSwitch(method, instruction);
            } else if (original.length <= MOST_INSTRUCTIONS_MUTATED) {
                mutants.mutate(instruction);
            }
            previous = instruction;
        }
    }

    /** The probe takes the jump's operands, and says whether to jump. */
    private void measureBranch(MethodNode method, JumpInsnNode jump, AbstractInsnNode previous) {
        int opcode = jump.getOpcode();
        boolean orders = opcode <= Opcodes.IF_ICMPLE && (opcode - Opcodes.IFEQ) % 6 >= 2;
        int goal = goals.add("branch");
        Stream.of("branch", orders ? "boundary" : "none", "mutant", orders ? "mutant" : "none").forEach(goals::add);
        boolean isHinted = opcode <= Opcodes.IFLE && hint(method, previous, goal);
        String probe = isHinted ? "hinted" : opcode >= Opcodes.IF_ACMPEQ ? "references" : "ints";
        int[] missingOperand = opcode >= Opcodes.IFNULL ? Code.after(Opcodes.ACONST_NULL)
                : opcode <= Opcodes.IFLE && !isHinted ? Code.after(Opcodes.ICONST_0) : Code.after();
        method.instructions.insertBefore(jump, Code.call(Distances.class, probe, missingOperand, opcode, goal));
        jump.setOpcode(Opcodes.IFNE);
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

    private void measureSwitch(MethodNode method, AbstractInsnNode choice) {
        List<LabelNode> labels = Code.cases(choice);
        Map<LabelNode, Integer> targets = new HashMap<>();
        int[][] cases = new int[labels.size()][];
        for (int index = 0; index < cases.length; index++) {
            int key = index == 0 ? 0 : choice instanceof TableSwitchInsnNode
                    ? ((TableSwitchInsnNode) choice).min + index - 1
                    : ((LookupSwitchInsnNode) choice).keys.get(index - 1);
            int goal = targets.computeIfAbsent(labels.get(index), it -> goals.add("branch"));
            cases[index] = new int[] {key, goal};
        }
        Distances.SWITCHES.add(cases);
        int id = Distances.SWITCHES.size() - 1;
        method.instructions.insertBefore(choice, Code.call(Distances.class, "choose", Code.after(Opcodes.DUP), id));
    }

    static byte[] watch(byte[] bytes) {
        return Instrumenter.guard(Code.change(bytes, type -> type.methods.forEach(method -> {
            if (method.name.equals("<clinit>")) {
                raiseLimit(method.instructions);
            }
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

    private static void raiseLimit(InsnList initialiser) {
        Stream.of(initialiser.toArray()).filter(each -> each.getOpcode() == Opcodes.RETURN).forEach(
                end -> initialiser.insertBefore(end, Code.call(StepLimits.class, "endInitialiser", Code.after())));
        initialiser.insert(Code.call(StepLimits.class, "beginInitialiser", Code.after()));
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
