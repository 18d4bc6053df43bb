package dev.ginrs.worker.behaviour.code;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** What one instruction gives, or a parameter. It can be followed through the project, to its sources and its uses. */
final class Value extends Instruction {
    private static final int MOST_FOLLOWED = 2000;

    Value(Body body, AbstractInsnNode insn) {
        super(body, insn);
    }

    /** Its place among the method's receiver and parameters, or -1. */
    int parameter() {
        return body.origins().parameters.indexOf(insn);
    }

    boolean isField() {
        return is(Opcodes.GETFIELD) || is(Opcodes.GETSTATIC);
    }

    /** The descriptor of its declared type; empty where the instruction does not say. */
    String type() {
        if (parameter() >= 0) {
            return body.origins().parameterType(parameter()).getDescriptor();
        } else if (insn instanceof MethodInsnNode) {
            return Type.getReturnType(call().desc).getDescriptor();
        } else if (is(Opcodes.NEW)) {
            return "L" + names() + ";";
        }
        return isField() ? field().desc : "";
    }

    /** The descriptors of all the types that it is known to have somewhere in its method. */
    Stream<String> knownTypes() {
        Set<String> casts = body.origins().castsOf(insn);
        if (!casts.isEmpty()) {
            return Stream.concat(Stream.of(type()), casts.stream());
        } else if (is(Opcodes.AALOAD)) {
            return operand(0).stream().flatMap(Value::knownTypes).map(array -> array.replaceFirst("^\\[", ""));
        }
        return Stream.of(is(Opcodes.ANEWARRAY) ? "[L" + names() + ";" : type());
    }

    /** Null unless it is a string, a class or a wide number that is written in the code. */
    Object constant() {
        return is(Opcodes.LDC) ? ((LdcInsnNode) insn).cst : null;
    }

    /** Null unless it is a string that is written in the code. */
    String literal() {
        return constant() instanceof String ? (String) constant() : null;
    }

    /** Its uses within its own method. */
    List<Use> uses() {
        return body.origins().uses(insn);
    }

    /** One step back: what the project stores in the field, passes for the parameter, or returns from the call. */
    List<Value> sources() {
        List<Value> sources = new ArrayList<>();
        Body callee = insn instanceof MethodInsnNode ? body.program.resolve(call()) : null;
        if (parameter() >= 0) {
            for (Value call : body.program.callers(body)) {
                sources.addAll(call.operand(parameter() - call.skippedParameters()));
            }
        } else if (isField()) {
            accesses().stream().filter(access -> !access.isField())
                    .forEach(store -> sources.addAll(store.operand(store.operands().size() - 1)));
        } else if (callee != null) {
            callee.values().filter(end -> end.is(Opcodes.ARETURN)).forEach(end -> sources.addAll(end.operand(0)));
        }
        return sources;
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
