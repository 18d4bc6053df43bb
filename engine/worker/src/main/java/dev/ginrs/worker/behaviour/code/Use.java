package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** One operand of one instruction. */
final class Use extends Instruction {
    private static final Pattern TABLE = Pattern.compile("java/util/(Collection|\\w*(Set|List|Map))");

    final int index;

    Use(Body body, AbstractInsnNode insn, int index) {
        super(body, insn);
        this.index = index;
    }

    /** What may have made the value. */
    List<Value> values() {
        return operand(index);
    }

    /** The project's method that is given the value, by a call or by a lambda that captures it; or null. */
    Body callee() {
        MethodInsnNode call = call();
        Body callee = call == null ? null : body.program.resolve(call);
        return callee == null || callee.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE) ? null : callee;
    }

    /** One step on: the parameter that takes the value, the calls that return it, or the reads of its new field. */
    List<Value> onward() {
        Body callee = callee();
        if (callee != null) {
            return callee.origins().parameters.stream().skip(index + skippedParameters())
                    .limit(1).map(parameter -> new Value(callee, parameter)).collect(Collectors.toList());
        } else if (is(Opcodes.ARETURN)) {
            return body.program.callers(body);
        }
        return !isStore() ? Collections.emptyList() : accesses().stream()
                .filter(Value::isField).collect(Collectors.toList());
    }

    /** Whether the value is put into a field. */
    boolean isStore() {
        return is(Opcodes.PUTSTATIC) || is(Opcodes.PUTFIELD) && index == 1;
    }

    /** The descriptor of the type that a call takes it as; empty for any other instruction. */
    String type() {
        MethodInsnNode call = call();
        if (call == null) {
            return "";
        }
        Type[] arguments = Type.getArgumentTypes(
                insn instanceof InvokeDynamicInsnNode ? ((InvokeDynamicInsnNode) insn).desc : call.desc);
        int argument = index - (body.origins().count(insn) - arguments.length);
        return (argument < 0 ? Type.getObjectType(call.owner) : arguments[argument]).getDescriptor();
    }

    /** Whether it looks into an array or a collection, and neither changes it nor hands it on. */
    boolean isLookup() {
        MethodInsnNode call = call();
        return index == 0 && (within(Opcodes.IALOAD, Opcodes.SALOAD)
                || within(Opcodes.IFNULL, Opcodes.IFNONNULL)
                || is(Opcodes.ARRAYLENGTH) || call != null && TABLE.matcher(call.owner).matches()
                && (Trait.LOOKS_UP.includesName(call.name) || Trait.ASKS_SIZE.includesName(call.name)));
    }
}
