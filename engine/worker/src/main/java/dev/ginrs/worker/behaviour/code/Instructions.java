package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What single instructions hold. */
public final class Instructions {
    private Instructions() {
    }

    /** Skips labels, line numbers and frames. Null at the end of the method. */
    static AbstractInsnNode atOrAfter(AbstractInsnNode node) {
        AbstractInsnNode insn = node;
        while (insn != null && insn.getOpcode() < 0) {
            insn = insn.getNext();
        }
        return insn;
    }

    public static boolean within(AbstractInsnNode insn, int firstOpcode, int lastOpcode) {
        return firstOpcode <= insn.getOpcode() && insn.getOpcode() <= lastOpcode;
    }

    static boolean readsLocal(AbstractInsnNode insn) {
        return within(insn, Opcodes.ILOAD, Opcodes.ALOAD) || insn instanceof IincInsnNode;
    }

    static boolean writesLocal(AbstractInsnNode insn) {
        return within(insn, Opcodes.ISTORE, Opcodes.ASTORE) || insn instanceof IincInsnNode;
    }

    static boolean writesHeap(AbstractInsnNode insn) {
        return within(insn, Opcodes.IASTORE, Opcodes.SASTORE) || insn.getOpcode() == Opcodes.PUTFIELD
                || insn.getOpcode() == Opcodes.PUTSTATIC;
    }

    static int slot(AbstractInsnNode insn) {
        return insn instanceof IincInsnNode ? ((IincInsnNode) insn).var : ((VarInsnNode) insn).var;
    }

    static List<LabelNode> labels(AbstractInsnNode insn) {
        List<LabelNode> labels = new ArrayList<>();
        if (insn instanceof JumpInsnNode) {
            labels.add(((JumpInsnNode) insn).label);
        } else if (insn instanceof TableSwitchInsnNode) {
            labels.addAll(((TableSwitchInsnNode) insn).labels);
            labels.add(((TableSwitchInsnNode) insn).dflt);
        } else if (insn instanceof LookupSwitchInsnNode) {
            labels.addAll(((LookupSwitchInsnNode) insn).labels);
            labels.add(((LookupSwitchInsnNode) insn).dflt);
        }
        return labels;
    }

    /** The keys of a switch that do not lead to its default. */
    static List<Integer> cases(AbstractInsnNode insn) {
        if (insn instanceof LookupSwitchInsnNode) {
            return ((LookupSwitchInsnNode) insn).keys;
        }
        TableSwitchInsnNode table = (TableSwitchInsnNode) insn;
        return IntStream.rangeClosed(table.min, table.max)
                .filter(key -> table.labels.get(key - table.min) != table.dflt).boxed().collect(Collectors.toList());
    }

    /** The numbers, strings and types that are written in it. */
    static List<?> constants(AbstractInsnNode insn) {
        if (within(insn, Opcodes.ICONST_M1, Opcodes.ICONST_5)) {
            return Collections.singletonList(insn.getOpcode() - Opcodes.ICONST_0);
        } else if (insn instanceof IntInsnNode) {
            return Collections.singletonList(((IntInsnNode) insn).operand);
        } else if (insn instanceof LdcInsnNode) {
            return Collections.singletonList(((LdcInsnNode) insn).cst);
        } else if (insn instanceof IincInsnNode) {
            return Collections.singletonList(((IincInsnNode) insn).incr);
        } else if (within(insn, Opcodes.TABLESWITCH, Opcodes.LOOKUPSWITCH)) {
            return cases(insn);
        } else if (insn instanceof InvokeDynamicInsnNode) {
            return Arrays.stream(((InvokeDynamicInsnNode) insn).bsmArgs).filter(part -> !(part instanceof Handle))
                    .collect(Collectors.toList());
        }
        return Collections.emptyList();
    }

    /** The classes and members that it names. */
    public static String names(AbstractInsnNode insn) {
        if (insn instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) insn;
            return field.owner + "." + field.name + field.desc;
        } else if (insn instanceof TypeInsnNode) {
            return ((TypeInsnNode) insn).desc;
        } else if (insn instanceof MultiANewArrayInsnNode) {
            return ((MultiANewArrayInsnNode) insn).desc + ((MultiANewArrayInsnNode) insn).dims;
        }
        MethodInsnNode call = callOf(insn);
        String site = insn instanceof InvokeDynamicInsnNode
                ? ((InvokeDynamicInsnNode) insn).name + ((InvokeDynamicInsnNode) insn).desc : "";
        return call == null ? site : site + call.owner + "." + call.name + call.desc;
    }

    /** The call itself, or the one that a lambda or method reference will make; otherwise null. */
    static MethodInsnNode callOf(AbstractInsnNode insn) {
        if (insn instanceof InvokeDynamicInsnNode) {
            for (Object argument : ((InvokeDynamicInsnNode) insn).bsmArgs) {
                if (argument instanceof Handle && ((Handle) argument).getTag() >= Opcodes.H_INVOKEVIRTUAL) {
                    Handle handle = (Handle) argument;
                    return new MethodInsnNode(Opcodes.INVOKEVIRTUAL, handle.getOwner(), handle.getName(),
                            handle.getDesc());
                }
            }
        }
        return insn instanceof MethodInsnNode ? (MethodInsnNode) insn : null;
    }

    public static boolean calls(AbstractInsnNode insn, Trait trait) {
        return insn instanceof MethodInsnNode && refersTo(insn, trait);
    }

    /** As {@link #calls}, where a method reference counts too. */
    public static boolean refersTo(AbstractInsnNode insn, Trait trait) {
        MethodInsnNode call = callOf(insn);
        return call != null && trait.includes(call.owner, call.name, call.desc);
    }

    /** What a call takes from the stack, less the object that a constructor is about to initialise. */
    public static List<Type> operands(MethodInsnNode call) {
        List<Type> types = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        if (call.getOpcode() != Opcodes.INVOKESTATIC && !call.name.equals("<init>")) {
            types.add(0, Type.getObjectType(call.owner));
        }
        return types;
    }

    /** A member as people write it, such as {@code String.trim}. */
    public static String display(String owner, String member) {
        String simple = owner.substring(owner.lastIndexOf('/') + 1).replace('$', '.');
        return member.equals("<init>") ? "new " + simple : simple + "." + member;
    }
}
