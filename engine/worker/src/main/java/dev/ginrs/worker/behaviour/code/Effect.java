package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.jdk.Trait;
import java.io.Reader;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Something that code does which no comparison of results and objects can show. */
public final class Effect {
    private static final Effect SNAPSHOT = new Effect("a copy of a collection that threads may share", false);
    private static final Effect CLOSING = new Effect("the closing of the reader that it wraps", false);

    /** A noun phrase, such as "a call of Logger.info". */
    public final String name;
    /** It orders what threads see, so that the place of any other statement relative to it matters. */
    final boolean synchronises;

    private Effect(String name, boolean synchronises) {
        this.name = name;
        this.synchronises = synchronises;
    }

    /** The effect of the instruction itself, leaving aside the code of the project's methods; or null. */
    public static Effect of(Body body, AbstractInsnNode insn) {
        if (Instructions.within(insn, Opcodes.MONITORENTER, Opcodes.MONITOREXIT)) {
            return new Effect("a lock" + onField(body, insn), true);
        }
        if (insn instanceof FieldInsnNode) {
            FieldNode field = body.program.resolve((FieldInsnNode) insn);
            boolean isVolatile = field != null && (field.access & Opcodes.ACC_VOLATILE) != 0;
            String access = Instructions.writesHeap(insn) ? "a write" : "a read";
            return isVolatile ? new Effect(access + " of the volatile field " + field.name, true) : null;
        }
        if (isWipe(body, insn)) {
            return new Effect("the wiping of an array", false);
        }
        MethodInsnNode call = Instructions.callOf(insn);
        if (call == null) {
            return null;
        } else if (Identity.interns(new Value(body, insn))) {
            return new Effect("the interning of a string", false);
        }
        if (call.getOpcode() == Opcodes.INVOKESPECIAL && call.name.equals("close") && wrapsReader(body)) {
            return CLOSING;
        }
        Effect effect = ofCall(body.program, call);
        if (effect != null && effect.synchronises && insn == call && call.getOpcode() != Opcodes.INVOKESTATIC) {
            return new Effect(effect.name + onField(body, insn), true);
        }
        if (effect != null || body.program.resolve(call) != null || !Sharing.isSharedBy(new Value(body, insn))) {
            return effect;
        }
        return Instructions.calls(call, Trait.GIVES_COPY) ? SNAPSHOT : new Effect("a call of "
                + Instructions.display(call.owner, call.name) + " on an object that threads may share", true);
    }

    /** Whether its operands are part of it. One way to copy a collection is as good as another. */
    public boolean hasOperands() {
        return this != SNAPSHOT && this != CLOSING;
    }

    /** This effect, as the callers of a method that leads to it see it. */
    Effect through(Body callee) {
        return new Effect(name + " by way of " + callee, synchronises);
    }

    /** Tells one lock, or one atomic variable, from another. Empty for an object that no field or class holds. */
    private static String onField(Body body, AbstractInsnNode insn) {
        return body.origins().of(insn, 0).stream()
                .map(holder -> holder.isField() ? " on " + holder.field().name
                        : holder.is(Opcodes.LDC) ? " on " + Instructions.constants(holder.insn) : "")
                .distinct().sorted().collect(Collectors.joining());
    }

    private static Effect ofCall(Program program, MethodInsnNode call) {
        String name = "a call of " + Instructions.display(call.owner, call.name);
        Body callee = program.resolve(call);
        if (callee != null && (callee.owner.access & Opcodes.ACC_ANNOTATION) != 0) {
            return null;
        } else if (callee != null) {
            boolean unknown = callee.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE) || call.name.matches("close|flush");
            boolean locks = callee.is(Opcodes.ACC_SYNCHRONIZED);
            if (unknown || locks) {
                return new Effect(name, locks);
            }
            return !callee.isGenerated() && callee.comparesInConstantTime()
                    ? new Effect("the constant-time comparison " + callee, false) : null;
        }
        String owner = program.foreignAncestor(call.owner);
        if (Trait.SYNCHRONISES.includes(owner, call.name, call.desc)) {
            return new Effect(name, true);
        }
        boolean plain = Trait.OBSERVABLE.includes(owner, call.name, call.desc);
        // A project's interface may inherit anything from a library's.
        boolean inherited = call.itf && program.find(call.owner) != null;
        return plain && !inherited ? null : new Effect(name, false);
    }

    /** Says whether a method's class hands a reader to its superclass. Scripts see whether theirs end up closed. */
    private static boolean wrapsReader(Body method) {
        String parent = method.owner.superName;
        return method.program.find(parent) == null && extendsReader(parent)
                && method.program.bodies(method.owner).stream().flatMap(Body::values)
                .filter(call -> call.calls(parent + ".<init>"))
                .allMatch(call -> call.call().desc.startsWith("(Ljava/io/Reader;"));
    }

    /** Only for a class of the JDK or of a library. */
    static boolean extendsReader(String className) {
        Class<?> type = Classes.find(className.replace('/', '.'), ClassLoader.getSystemClassLoader());
        return type != null && Reader.class.isAssignableFrom(type);
    }

    static boolean isWipe(Body body, AbstractInsnNode insn) {
        boolean storesZero = (Instructions.within(insn, Opcodes.BASTORE, Opcodes.CASTORE)
                || Instructions.calls(insn, Trait.FILLS_ARRAY))
                && body.operand(insn, 0).stream().allMatch(Effect::isZero);
        return storesZero || Instructions.calls(insn, Trait.FILLS_TEXT);
    }

    private static boolean isZero(AbstractInsnNode insn) {
        int opcode = insn.getOpcode();
        return opcode == Opcodes.ICONST_0 || opcode == Opcodes.LCONST_0 || opcode == Opcodes.ACONST_NULL;
    }
}
