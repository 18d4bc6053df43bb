package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.Effect;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Instructions;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.behaviour.code.Site;
import dev.ginrs.worker.runtime.Instrumenter;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Puts calls of {@link Hooks} into a class. They add no branch, so its frames stay valid. */
final class Probing {
    private static final Type OBJECT = Type.getType(Object.class);
    private static final String OBJECTS = "[Ljava/lang/Object;";
    private static final Type[] COMPARED = {Type.LONG_TYPE, Type.FLOAT_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE,
        Type.DOUBLE_TYPE};
    private static final Type[] STORED = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, OBJECT,
        Type.INT_TYPE, Type.INT_TYPE, Type.INT_TYPE};
    private static final Pattern REFUSED = Pattern.compile("java/net/(Inet|\\w*Socket|http/|URL\\.(open|getContent"
            + "|equals|hashCode))|javax/naming/|java/lang/Thread\\.sleep|java/util/concurrent/TimeUnit\\.sleep");

    private final Body body;
    private final MethodNode method;
    private final int firstSpare;
    private InsnList code;
    private int spare;

    private Probing(Body body, MethodNode method) {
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
                    new Probing(program.body(model, model.methods.get(i)), method)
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
            Arrays.stream(instructions).filter(insn -> insn.getOpcode() == Opcodes.RETURN)
                    .forEach(insn -> before(insn, () -> initialising(-1)));
            code = new InsnList();
            initialising(1);
            method.instructions.insert(code);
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
            } else if (Instructions.within(insn, Opcodes.IFEQ, Opcodes.IF_ACMPNE)
                    || Instructions.within(insn, Opcodes.IFNULL, Opcodes.IFNONNULL)) {
                observe(insn, Site.Kind.COMPARISON, hash + position | Integer.MIN_VALUE);
            } else if (Instructions.within(insn, Opcodes.TABLESWITCH, Opcodes.LOOKUPSWITCH)) {
                observe(insn, Site.Kind.SWITCH, hash + position | Integer.MIN_VALUE);
            }
        }
    }

    /** The probes that every class gets: statics, sizes of arrays, and effects. */
    private void watch(AbstractInsnNode insn, Effect effect) {
        if (body.program().isStaticState(insn)) {
            touch((FieldInsnNode) insn);
        } else if (Instructions.within(insn, Opcodes.NEWARRAY, Opcodes.ANEWARRAY)) {
            before(insn, () -> {
                code.add(new InsnNode(Opcodes.DUP));
                hook("allocate", "(I)V");
            });
        }
        if (effect == null || insn instanceof InvokeDynamicInsnNode) {
            return;
        }
        MethodInsnNode call = insn instanceof MethodInsnNode ? (MethodInsnNode) insn : null;
        before(insn, () -> {
            if (call != null && REFUSED.matcher(call.owner + "." + call.name).lookingAt()) {
                code.add(new LdcInsnNode(effect.name));
                hook("refuse", "(Ljava/lang/String;)V");
            }
            copyOperands(call == null || !effect.hasOperands() ? Collections.emptyList() : Instructions.operands(call));
            code.add(new LdcInsnNode(effect.name));
            hook("effect", "(" + OBJECTS + "Ljava/lang/String;)V");
        });
    }

    private void touch(FieldInsnNode access) {
        before(access, () -> {
            // Initialises the class, as the access itself would.
            code.add(new FieldInsnNode(Opcodes.GETSTATIC, access.owner, access.name, access.desc));
            code.add(new InsnNode(Type.getType(access.desc).getSize() == 1 ? Opcodes.POP : Opcodes.POP2));
            code.add(new LdcInsnNode(body.program().nameOf(access)));
            hook("touch", "(Ljava/lang/String;)V");
        });
    }

    private void observe(AbstractInsnNode insn, Site.Kind kind, int site) {
        if (insn instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) insn;
            around(insn, Instructions.operands(call), Type.getReturnType(call.desc), site);
        } else if (kind == Site.Kind.TRANSFORMATION) {
            int opcode = insn.getOpcode();
            boolean wide = opcode == Opcodes.LAND || opcode == Opcodes.LOR || opcode == Opcodes.LREM;
            Type operand = wide || opcode == Opcodes.L2I ? Type.LONG_TYPE : Type.INT_TYPE;
            around(insn, Collections.nCopies(opcode >= Opcodes.L2I ? 1 : 2, operand),
                    wide ? Type.LONG_TYPE : Type.INT_TYPE, site);
        } else if (kind == Site.Kind.COMPARISON) {
            before(insn, () -> compare(insn, site));
        } else if (kind == Site.Kind.STORE) {
            before(insn, () -> store(insn, site));
        } else if (kind == Site.Kind.SWITCH) {
            before(insn, () -> {
                code.add(new InsnNode(Opcodes.DUP));
                hook("select", "I", site);
            });
        } else {
            before(insn, () -> hook("reached", "", site));
        }
    }

    private void compare(AbstractInsnNode insn, int site) {
        Type type = insn.getOpcode() <= Opcodes.DCMPG ? COMPARED[insn.getOpcode() - Opcodes.LCMP]
                : insn.getOpcode() <= Opcodes.IF_ICMPLE ? Type.INT_TYPE : OBJECT;
        if (Instructions.within(insn, Opcodes.IFEQ, Opcodes.IFLE) || insn.getOpcode() >= Opcodes.IFNULL) {
            code.add(new InsnNode(Opcodes.DUP));
            code.add(new InsnNode(type == OBJECT ? Opcodes.ACONST_NULL : Opcodes.ICONST_0));
        } else if (type.getSize() == 1) {
            code.add(new InsnNode(Opcodes.DUP2));
        } else {
            for (int slot : spill(Arrays.asList(type, type))) {
                load(type, slot);
            }
        }
        hook("compare", type.getDescriptor() + type.getDescriptor(), site);
    }

    private void store(AbstractInsnNode insn, int site) {
        int opcode = insn.getOpcode();
        Type type = insn instanceof FieldInsnNode ? Type.getType(((FieldInsnNode) insn).desc)
                : STORED[opcode - (insn instanceof VarInsnNode ? Opcodes.ISTORE : Opcodes.IASTORE)];
        int value = spare;
        code.add(new VarInsnNode(type.getOpcode(Opcodes.ISTORE), value));
        if (insn instanceof VarInsnNode) {
            load(type, ((VarInsnNode) insn).var);
        } else if (insn instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) insn;
            code.add(new InsnNode(opcode == Opcodes.PUTFIELD ? Opcodes.DUP : Opcodes.NOP));
            code.add(new FieldInsnNode(opcode == Opcodes.PUTFIELD ? Opcodes.GETFIELD : Opcodes.GETSTATIC, field.owner,
                    field.name, field.desc));
        } else {
            code.add(new InsnNode(Opcodes.DUP2));
            code.add(new InsnNode(opcode - Opcodes.IASTORE + Opcodes.IALOAD));
        }
        box(type);
        load(type, value);
        box(type);
        hook("store", OBJECT.getDescriptor() + OBJECT.getDescriptor(), site);
        load(type, value);
    }

    private void around(AbstractInsnNode insn, List<Type> operands, Type result, int site) {
        int array = spare++;
        int token = spare++;
        before(insn, () -> {
            copyOperands(operands);
            code.add(new InsnNode(Opcodes.DUP));
            code.add(new VarInsnNode(Opcodes.ASTORE, array));
            code.add(new LdcInsnNode(site));
            hook("before", "(" + OBJECTS + "I)Ljava/lang/Object;");
            code.add(new VarInsnNode(Opcodes.ASTORE, token));
        });
        code = new InsnList();
        code.add(new InsnNode(new int[] {Opcodes.ACONST_NULL, Opcodes.DUP, Opcodes.DUP2}[result.getSize()]));
        box(result);
        load(OBJECT, array);
        load(OBJECT, token);
        hook("after", OBJECT.getDescriptor() + OBJECTS + OBJECT.getDescriptor(), site);
        method.instructions.insert(insn, code);
    }

    /** Pushes an array of the operands that are on the stack. */
    private void copyOperands(List<Type> types) {
        int[] slots = spill(types);
        code.add(new LdcInsnNode(slots.length));
        code.add(new TypeInsnNode(Opcodes.ANEWARRAY, OBJECT.getInternalName()));
        for (int i = 0; i < slots.length; i++) {
            code.add(new InsnNode(Opcodes.DUP));
            code.add(new LdcInsnNode(i));
            load(types.get(i), slots[i]);
            box(types.get(i));
            code.add(new InsnNode(Opcodes.AASTORE));
        }
    }

    /** Copies the top of the stack to spare variables. */
    private int[] spill(List<Type> types) {
        int[] slots = new int[types.size()];
        for (int i = slots.length - 1; i >= 0; i--) {
            slots[i] = spare;
            spare += types.get(i).getSize();
            code.add(new VarInsnNode(types.get(i).getOpcode(Opcodes.ISTORE), slots[i]));
        }
        for (int i = 0; i < slots.length; i++) {
            load(types.get(i), slots[i]);
        }
        return slots;
    }

    private void box(Type type) {
        if (Type.VOID < type.getSort() && type.getSort() < Type.ARRAY) {
            MethodType boxing = MethodType.fromMethodDescriptorString("()" + type, null).wrap();
            Type box = Type.getType(boxing.returnType());
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box.getInternalName(), "valueOf",
                    Type.getMethodDescriptor(box, type)));
        }
    }

    private void load(Type type, int slot) {
        code.add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), slot));
    }

    private void initialising(int step) {
        hook("initialising", "", step);
    }

    private void hook(String name, String parameters, int last) {
        code.add(new LdcInsnNode(last));
        hook(name, "(" + parameters + "I)V");
    }

    private void hook(String name, String descriptor) {
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(Hooks.class), name, descriptor));
    }

    private void before(AbstractInsnNode insn, Runnable emitter) {
        code = new InsnList();
        emitter.run();
        method.instructions.insertBefore(insn, code);
    }
}
