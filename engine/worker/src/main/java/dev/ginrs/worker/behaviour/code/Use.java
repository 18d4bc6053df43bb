package dev.ginrs.worker.behaviour.code;

import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** One operand of one instruction. */
final class Use {
    private static final Pattern LOOKUP = Pattern.compile("java/util/(Collection|\\w*Set|\\w*List|\\w*Map)"
            + "\\.(contains\\w*|get\\w*|indexOf|size|isEmpty)\\(");

    final Body body;
    final AbstractInsnNode insn;
    final int index;

    Use(Body body, AbstractInsnNode insn, int index) {
        this.body = body;
        this.insn = insn;
        this.index = index;
    }

    /** The project's method that is given the value, by a call or by a lambda that captures it; or null. */
    Body callee() {
        MethodInsnNode call = Instructions.callOf(insn);
        Body callee = call == null ? null : body.program.resolve(call);
        return callee == null || callee.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE) ? null : callee;
    }

    /** One step on: the parameter that takes the value, the calls that return it, or the reads of its new field. */
    List<Value> onward() {
        Body callee = callee();
        if (callee != null) {
            return callee.origins().parameters.stream().skip(index + new Value(body, insn).skippedParameters())
                    .limit(1).map(parameter -> new Value(callee, parameter)).collect(Collectors.toList());
        } else if (insn.getOpcode() == Opcodes.ARETURN) {
            return body.program.callers(body);
        }
        return !isStore() ? Collections.emptyList() : body.program.accesses((FieldInsnNode) insn).stream()
                .filter(Value::isField).collect(Collectors.toList());
    }

    /** Whether the value is put into a field. */
    boolean isStore() {
        return insn.getOpcode() == Opcodes.PUTSTATIC || insn.getOpcode() == Opcodes.PUTFIELD && index == 1;
    }

    /** The descriptor of the type that a call takes it as; empty for any other instruction. */
    String type() {
        MethodInsnNode call = Instructions.callOf(insn);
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
        MethodInsnNode call = Instructions.callOf(insn);
        return index == 0 && (Instructions.within(insn, Opcodes.IALOAD, Opcodes.SALOAD)
                || Instructions.within(insn, Opcodes.IFNULL, Opcodes.IFNONNULL)
                || insn.getOpcode() == Opcodes.ARRAYLENGTH || call != null && Instructions.calls(call, LOOKUP));
    }
}
