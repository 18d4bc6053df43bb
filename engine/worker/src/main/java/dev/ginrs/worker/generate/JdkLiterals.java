package dev.ginrs.worker.generate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** Finds the strings and characters that a method passes to the JDK, where no branch of its own shows their effect. */
final class JdkLiterals extends SourceInterpreter {
    private final Map<AbstractInsnNode, String> found = new HashMap<>();

    private JdkLiterals() {
        super(Opcodes.ASM9);
    }

    /** Gives each instruction that pushes one, with its text. */
    static Map<AbstractInsnNode, String> in(ClassNode type, MethodNode method) {
        JdkLiterals literals = new JdkLiterals();
        try {
            new Analyzer<>(literals).analyze(type.name, method);
        } catch (AnalyzerException malformed) {
            // The JVM will refuse the class, and say why.
        }
        return literals.found;
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> values) {
        if (instruction instanceof MethodInsnNode && readsInput((MethodInsnNode) instruction)) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            // These take a character as an int, just after the receiver.
            boolean seeks = call.name.matches("indexOf|lastIndexOf");
            boolean takesCharacters = call.desc.matches("\\(C+\\).*");
            for (int at = 0; at < values.size(); at++) {
                boolean isCharacter = takesCharacters || seeks && at == 1;
                values.get(at).insns.forEach(source -> note(source, isCharacter));
            }
        }
        return super.naryOperation(instruction, values);
    }

    private static boolean readsInput(MethodInsnNode call) {
        return call.owner.startsWith("java/") && !call.name.equals("append")
                && !call.owner.matches(".*(Exception|Error)");
    }

    private void note(AbstractInsnNode source, boolean isCharacter) {
        Object constant = source instanceof LdcInsnNode ? ((LdcInsnNode) source).cst
                : source instanceof IntInsnNode && isCharacter ? String.valueOf((char) ((IntInsnNode) source).operand)
                : null;
        if (constant instanceof String && TestValue.isPortable((String) constant)) {
            found.put(source, (String) constant);
        }
    }
}
