package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** An instruction together with the method that holds it. */
abstract class Instruction {
    final Body body;
    final AbstractInsnNode insn;

    Instruction(Body body, AbstractInsnNode insn) {
        this.body = body;
        this.insn = insn;
    }

    boolean is(int opcode) {
        return insn.getOpcode() == opcode;
    }

    boolean within(int firstOpcode, int lastOpcode) {
        return Instructions.within(insn, firstOpcode, lastOpcode);
    }

    boolean calls(Trait trait) {
        return Instructions.calls(insn, trait);
    }

    /** Whether it calls a method whose class, name and descriptor start so, as in {@code java/lang/String.trim(}. */
    boolean calls(String prefix) {
        return names().startsWith(prefix);
    }

    String names() {
        return Instructions.names(insn);
    }

    /** The call that it is, or that its lambda or method reference will make; otherwise null. */
    MethodInsnNode call() {
        return Instructions.callOf(insn);
    }

    /** Only for an instruction that reads or writes a field. */
    FieldInsnNode field() {
        return (FieldInsnNode) insn;
    }

    /** Only for an instruction that reads or writes a field. Null if the field is a library's. */
    FieldNode declaredField() {
        return body.program.resolve(field());
    }

    /** Only for an instruction that reads or writes a field. Gives all of the project's reads and writes of it. */
    List<Value> accesses() {
        return body.program.accesses(field());
    }

    /** What may have made an operand. The first one pushed is 0. */
    List<Value> operand(int index) {
        return body.origins().of(insn, index);
    }

    List<Use> operands() {
        return IntStream.range(0, body.origins().count(insn)).mapToObj(index -> new Use(body, insn, index))
                .collect(Collectors.toList());
    }

    /** The project's methods that it calls or hands out. */
    List<Body> used() {
        return body.used(insn);
    }

    /** What it does that no comparison can show, or null. */
    Effect effect() {
        return Effect.of(body, insn);
    }

    /** A reference to a constructor has no operand for the new object. */
    int skippedParameters() {
        return is(Opcodes.INVOKEDYNAMIC) && call().name.equals("<init>") ? 1 : 0;
    }
}
