package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.Effect;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Instructions;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.behaviour.code.Site;
import dev.ginrs.worker.jdk.Trait;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.watch.Code;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.InstructionAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Puts calls of {@link TraceHooks} into a class. They add no branch, so its frames stay valid. */
final class TraceProbes extends InstructionAdapter implements Opcodes {
    private static final Type[] STORED = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE,
        OBJECT_TYPE, Type.INT_TYPE, Type.INT_TYPE, Type.INT_TYPE};

    private final Body body;
    private final MethodNode method;
    private final int firstSpare;
    /** Collects the instructions that are emitted, until they are inserted. */
    private final InsnList emitted;
    private int spare;

    private TraceProbes(Body body, MethodNode method) {
        super(ASM9, new MethodNode());
        emitted = ((MethodNode) mv).instructions;
        this.body = body;
        this.method = method;
        firstSpare = method.maxLocals;
    }

    /** A method that probes would make too large goes without, and so its sites are never seen. */
    static byte[] apply(Program program, String className, Evidence evidence) {
        Set<String> tooLarge = new HashSet<>();
        ClassNode model = program.find(className);
        while (true) {
            ClassNode copy = Program.parse(program.bytes(className));
            for (int i = 0; i < copy.methods.size(); i++) {
                MethodNode method = copy.methods.get(i);
                if (method.instructions.size() > 0 && !tooLarge.contains(method.name + method.desc)) {
                    new TraceProbes(program.body(model, model.methods.get(i)), method)
                            .probe(model.methods.get(i), evidence, className);
                }
            }
            try {
                ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
                copy.accept(writer);
                return Instrumenter.guard(writer.toByteArray());
            } catch (MethodTooLargeException e) {
                if (!tooLarge.add(e.getMethodName() + e.getDescriptor())) {
                    throw e;
                }
            }
        }
    }

    private void probe(MethodNode model, Evidence evidence, String className) {
        AbstractInsnNode[] instructions = method.instructions.toArray();
        if (method.name.equals("<clinit>")) {
            for (AbstractInsnNode insn : instructions) {
                if (insn.getOpcode() == RETURN) {
                    hook("initialising", -1);
                    method.instructions.insertBefore(insn, emitted);
                }
            }
            hook("initialising", 1);
            method.instructions.insert(emitted);
            return;
        }
        Map<Integer, Site> sites = evidence.sitesIn(className, method);
        int hash = (className + method.name + method.desc).hashCode();
        for (int position = 0; position < instructions.length; position++) {
            AbstractInsnNode insn = instructions[position];
            spare = firstSpare;
            watch(insn, Effect.of(body, model.instructions.get(position)));
            Site site = sites.get(position);
            if (site != null) {
                observe(insn, site.kind, evidence.sites().indexOf(site));
            } else if (Code.isCondition(insn)) {
                observe(insn, Site.Kind.COMPARISON, hash + position | Integer.MIN_VALUE);
            } else if (Instructions.within(insn, TABLESWITCH, LOOKUPSWITCH)) {
                observe(insn, Site.Kind.SWITCH, hash + position | Integer.MIN_VALUE);
            }
            method.instructions.insertBefore(insn, emitted);
        }
    }

    /** Emits the probes that every class gets, which are for statics, sizes of arrays, and effects. */
    private void watch(AbstractInsnNode insn, Effect effect) {
        if (body.program().isStaticState(insn)) {
            FieldInsnNode access = (FieldInsnNode) insn;
            // Reading the field initialises its class, as the access itself would.
            getstatic(access.owner, access.name, access.desc);
            visitInsn(Type.getType(access.desc).getSize() == 1 ? POP : POP2);
            aconst(body.program().nameOf(access));
            hook("touch");
        } else if (Instructions.within(insn, NEWARRAY, ANEWARRAY)) {
            dup();
            hook("allocate");
        }
        if (effect == null || insn instanceof InvokeDynamicInsnNode) {
            return;
        }
        MethodInsnNode call = insn instanceof MethodInsnNode ? (MethodInsnNode) insn : null;
        if (call != null && Instructions.refersTo(call, Trait.BLOCKS)) {
            aconst(effect.name);
            hook("refuse");
        }
        copyOperands(call == null || !effect.hasOperands() ? Collections.emptyList() : Instructions.operands(call));
        aconst(effect.name);
        hook("effect");
    }

    private void observe(AbstractInsnNode insn, Site.Kind kind, int site) {
        int opcode = insn.getOpcode();
        if (insn instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) insn;
            around(insn, Instructions.operands(call), Type.getReturnType(call.desc), site);
        } else if (kind == Site.Kind.TRANSFORMATION) {
            Type result = opcode == LAND || opcode == LOR || opcode == LREM ? Type.LONG_TYPE : Type.INT_TYPE;
            Type operand = opcode == L2I ? Type.LONG_TYPE : result;
            around(insn, Collections.nCopies(opcode >= L2I ? 1 : 2, operand), result, site);
        } else if (kind == Site.Kind.COMPARISON) {
            observeComparison(opcode, site);
        } else if (kind == Site.Kind.STORE) {
            observeStore(insn, site);
        } else if (kind == Site.Kind.SWITCH) {
            dup();
            hook("select", site);
        } else {
            hook("reached", site);
        }
    }

    private void observeComparison(int opcode, int site) {
        if (opcode >= IFEQ) {
            Code.call(TraceHooks.class, opcode >= IF_ACMPEQ ? "compareObjects" : "compareInts",
                    Code.copyOfOperands(opcode), site).accept(this);
        } else if (opcode == FCMPL || opcode == FCMPG) {
            dup2();
            hook("compareFloats", site);
        } else {
            Type type = opcode == LCMP ? Type.LONG_TYPE : Type.DOUBLE_TYPE;
            for (int slot : spill(Arrays.asList(type, type))) {
                load(slot, type);
            }
            hook(opcode == LCMP ? "compareLongs" : "compareDoubles", site);
        }
    }

    /** Shows the hook the value that is about to be overwritten, and the new one. */
    private void observeStore(AbstractInsnNode insn, int site) {
        int opcode = insn.getOpcode();
        FieldInsnNode field = insn instanceof FieldInsnNode ? (FieldInsnNode) insn : null;
        Type type = field != null ? Type.getType(field.desc)
                : STORED[opcode - (insn instanceof VarInsnNode ? ISTORE : IASTORE)];
        store(spare, type);
        if (insn instanceof VarInsnNode) {
            load(((VarInsnNode) insn).var, type);
        } else if (opcode == PUTFIELD) {
            dup();
            getfield(field.owner, field.name, field.desc);
        } else if (opcode == PUTSTATIC) {
            getstatic(field.owner, field.name, field.desc);
        } else {
            dup2();
            visitInsn(opcode - IASTORE + IALOAD);
        }
        box(type);
        load(spare, type);
        box(type);
        hook("store", site);
        load(spare, type);
    }

    private void around(AbstractInsnNode insn, List<Type> operands, Type result, int site) {
        int array = spare++;
        int token = spare++;
        copyOperands(operands);
        dup();
        store(array, OBJECT_TYPE);
        hook("before", site);
        store(token, OBJECT_TYPE);
        method.instructions.insertBefore(insn, emitted);

        visitInsn(new int[] {ACONST_NULL, DUP, DUP2}[result.getSize()]);
        box(result);
        load(array, OBJECT_TYPE);
        load(token, OBJECT_TYPE);
        hook("after", site);
        method.instructions.insert(insn, emitted);
    }

    /** Pushes an array of the operands that are on the stack. */
    private void copyOperands(List<Type> types) {
        Code.copyOfStack(types, spare).accept(this);
    }

    /** Copies the top of the stack to spare variables. */
    private int[] spill(List<Type> types) {
        int[] slots = new int[types.size()];
        for (int i = slots.length - 1; i >= 0; i--) {
            slots[i] = spare;
            spare += types.get(i).getSize();
            store(slots[i], types.get(i));
        }
        for (int i = 0; i < slots.length; i++) {
            load(slots[i], types.get(i));
        }
        return slots;
    }

    private void box(Type type) {
        if (type != Type.VOID_TYPE) {
            new GeneratorAdapter(this, ACC_STATIC, "", "()V").valueOf(type);
        }
    }

    /** Calls a hook, whose last arguments are the numbers. */
    private void hook(String name, int... numbers) {
        Code.call(TraceHooks.class, name, Code.after(), numbers).accept(this);
    }
}
