package dev.ginrs.worker.facts;

import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/** The types of the references on a method's stack, and the strings and classes among them that are known. */
final class Operands extends BasicInterpreter {
    private static final Type OBJECT = Type.getType(Object.class);

    private final String owner;
    private final MethodNode method;
    private Frame<BasicValue>[] frames;

    Operands(String owner, MethodNode method) {
        super(Opcodes.ASM9);
        this.owner = owner;
        this.method = method;
    }

    /** The reference that lies under {@code depth} other values when an instruction starts. */
    Reference before(AbstractInsnNode instruction, int depth) throws AnalyzerException {
        if (frames == null) {
            frames = new Analyzer<>(this).analyze(owner, method);
        }
        Frame<BasicValue> frame = frames[method.instructions.indexOf(instruction)];
        BasicValue value = frame == null ? null : frame.getStack(frame.getStackSize() - 1 - depth);
        return value instanceof Reference ? (Reference) value : new Reference(OBJECT, null);
    }

    @Override
    public BasicValue newValue(Type type) {
        boolean isReference = type != null && (type.getSort() == Type.OBJECT || type.getSort() == Type.ARRAY);
        return isReference ? new Reference(type, null) : super.newValue(type);
    }

    @Override
    public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
        BasicValue value = super.newOperation(instruction);
        return instruction instanceof LdcInsnNode && value instanceof Reference
                ? new Reference(value.getType(), ((LdcInsnNode) instruction).cst) : value;
    }

    @Override
    public BasicValue binaryOperation(AbstractInsnNode instruction, BasicValue first, BasicValue second)
            throws AnalyzerException {
        if (instruction.getOpcode() != Opcodes.AALOAD) {
            return super.binaryOperation(instruction, first, second);
        }
        String array = first.getType().getDescriptor();
        return newValue(array.startsWith("[") ? Type.getType(array.substring(1)) : OBJECT);
    }

    @Override
    public BasicValue naryOperation(AbstractInsnNode instruction, List<? extends BasicValue> values)
            throws AnalyzerException {
        BasicValue value = super.naryOperation(instruction, values);
        return asksForClass(instruction) ? new Reference(value.getType(), values.get(0).getType()) : value;
    }

    @Override
    public BasicValue merge(BasicValue one, BasicValue other) {
        if (one.equals(other) || !(one instanceof Reference && other instanceof Reference)) {
            return super.merge(one, other);
        } else if (one.getType().equals(NULL_TYPE)) {
            return newValue(other.getType());
        }
        boolean keepsType = one.getType().equals(other.getType()) || other.getType().equals(NULL_TYPE);
        return newValue(keepsType ? one.getType() : OBJECT);
    }

    static boolean asksForClass(AbstractInsnNode instruction) {
        return instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).name.equals("getClass")
                && ((MethodInsnNode) instruction).desc.equals("()Ljava/lang/Class;");
    }

    static final class Reference extends BasicValue {
        /** A string's text, or a supertype of the class that a {@code Class} stands for. Null if it is not known. */
        final Object known;

        Reference(Type type, Object known) {
            super(type);
            this.known = known;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Reference && super.equals(other)
                    && Objects.equals(known, ((Reference) other).known);
        }

        @Override
        public int hashCode() {
            return Objects.hash(getType(), known);
        }
    }
}
