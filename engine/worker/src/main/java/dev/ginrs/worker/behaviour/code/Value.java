package dev.ginrs.worker.behaviour.code;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** What one instruction gives, or a parameter. It can be followed through the project, to its sources and its uses. */
final class Value {
    private static final int MOST_FOLLOWED = 2000;

    final Body body;
    final AbstractInsnNode insn;

    Value(Body body, AbstractInsnNode insn) {
        this.body = body;
        this.insn = insn;
    }

    /** Its place among the method's receiver and parameters, or -1. */
    int parameter() {
        return body.origins().parameters.indexOf(insn);
    }

    boolean isField() {
        return insn.getOpcode() == Opcodes.GETFIELD || insn.getOpcode() == Opcodes.GETSTATIC;
    }

    /** The descriptor of its declared type; empty where the instruction does not say. */
    String type() {
        if (parameter() >= 0) {
            return body.origins().parameterType(parameter()).getDescriptor();
        } else if (insn instanceof MethodInsnNode) {
            return Type.getReturnType(((MethodInsnNode) insn).desc).getDescriptor();
        } else if (insn.getOpcode() == Opcodes.NEW) {
            return "L" + ((TypeInsnNode) insn).desc + ";";
        }
        return isField() ? ((FieldInsnNode) insn).desc : "";
    }

    /** Null unless it is a string that is written in the code. */
    String literal() {
        Object constant = insn instanceof LdcInsnNode ? ((LdcInsnNode) insn).cst : null;
        return constant instanceof String ? (String) constant : null;
    }

    List<Value> operand(int index) {
        return body.origins().of(insn, index);
    }

    /** Those in its own method. */
    List<Use> uses() {
        return body.origins().uses(insn);
    }

    /** One step back: what the project stores in the field, passes for the parameter, or returns from the call. */
    List<Value> sources() {
        List<Value> sources = new ArrayList<>();
        Body callee = insn instanceof MethodInsnNode ? body.program.resolve((MethodInsnNode) insn) : null;
        if (parameter() >= 0) {
            for (Value call : body.program.callers(body)) {
                sources.addAll(call.operand(parameter() - call.skippedParameters()));
            }
        } else if (isField()) {
            body.program.accesses((FieldInsnNode) insn).stream().filter(access -> !access.isField())
                    .forEach(store -> sources.addAll(store.operand(store.body.origins().count(store.insn) - 1)));
        } else if (callee != null) {
            callee.instructions().filter(end -> end.getOpcode() == Opcodes.ARETURN)
                    .forEach(end -> sources.addAll(callee.origins().of(end, 0)));
        }
        return sources;
    }

    /** A reference to a constructor has no operand for the new object. */
    int skippedParameters() {
        return insn instanceof InvokeDynamicInsnNode && Instructions.callOf(insn).name.equals("<init>") ? 1 : 0;
    }

    /** Whether it may come to such a use, through the project's calls, results and fields. True if unclear. */
    boolean reaches(Predicate<Use> wanted) {
        Set<Value> seen = new HashSet<>(Collections.singleton(this));
        Deque<Value> pending = new ArrayDeque<>(seen);
        while (!pending.isEmpty() && seen.size() < MOST_FOLLOWED) {
            for (Use use : pending.remove().uses()) {
                if (wanted.test(use)) {
                    return true;
                }
                use.onward().stream().filter(seen::add).forEach(pending::add);
            }
        }
        return !pending.isEmpty();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Value && insn == ((Value) other).insn;
    }

    @Override
    public int hashCode() {
        return insn.hashCode();
    }
}
