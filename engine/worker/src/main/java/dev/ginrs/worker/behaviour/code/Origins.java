package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Where the values of one method come from, seen through variables, casts, null checks and views of collections. */
final class Origins extends SourceInterpreter {
    /** Stand-ins for the instructions that parameters lack. The receiver comes first. */
    final List<AbstractInsnNode> parameters = new ArrayList<>();
    private final List<Type> parameterTypes = new ArrayList<>();
    private final Map<AbstractInsnNode, List<? extends SourceValue>> operands = new LinkedHashMap<>();
    private final Map<AbstractInsnNode, Set<String>> casts = new HashMap<>();
    private final Body body;

    Origins(Body body) {
        super(Opcodes.ASM9);
        this.body = body;
        try {
            new Analyzer<>(this).analyze(body.owner.name, body.method);
        } catch (AnalyzerException e) {
            throw new IllegalStateException(body + " is not valid bytecode", e);
        }
    }

    /** What may have made an operand. The first one pushed is 0. */
    List<Value> of(AbstractInsnNode insn, int index) {
        if (index < 0 || index >= count(insn)) {
            return Collections.emptyList();
        }
        return operands.get(insn).get(index).insns.stream().map(source -> new Value(body, source))
                .collect(Collectors.toList());
    }

    int count(AbstractInsnNode insn) {
        return operands.getOrDefault(insn, Collections.emptyList()).size();
    }

    List<Use> uses(AbstractInsnNode source) {
        List<Use> uses = new ArrayList<>();
        operands.forEach((insn, values) -> IntStream.range(0, values.size())
                .filter(index -> values.get(index).insns.contains(source))
                .forEach(index -> uses.add(new Use(body, insn, index))));
        return uses;
    }

    /** The descriptors of the types to which the method casts a value. */
    Set<String> castsOf(AbstractInsnNode source) {
        return casts.computeIfAbsent(source, key -> new HashSet<>());
    }

    Type parameterType(int index) {
        return parameterTypes.get(index);
    }

    @Override
    public SourceValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
        AbstractInsnNode parameter = new VarInsnNode(Opcodes.ALOAD, local);
        parameters.add(parameter);
        parameterTypes.add(type);
        return new SourceValue(type.getSize(), parameter);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode insn, SourceValue value) {
        return value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode insn, SourceValue value) {
        if (insn.getOpcode() == Opcodes.CHECKCAST) {
            String type = Type.getObjectType(Instructions.names(insn)).getDescriptor();
            value.insns.forEach(source -> castsOf(source).add(type));
            return value;
        }
        operands.put(insn, Collections.singletonList(value));
        return super.unaryOperation(insn, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode insn, SourceValue left, SourceValue right) {
        operands.put(insn, Arrays.asList(left, right));
        return super.binaryOperation(insn, left, right);
    }

    @Override
    public SourceValue ternaryOperation(AbstractInsnNode insn, SourceValue array, SourceValue at, SourceValue value) {
        operands.put(insn, Arrays.asList(array, at, value));
        return super.ternaryOperation(insn, array, at, value);
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode insn, List<? extends SourceValue> values) {
        operands.put(insn, values);
        boolean isView = !values.isEmpty() && Instructions.calls(insn, Trait.GIVES_VIEW);
        return isView ? values.get(0) : super.naryOperation(insn, values);
    }
}
