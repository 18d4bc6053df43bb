package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/** A method of one version, cut into statements. */
public final class Body {
    final Program program;
    final ClassNode owner;
    final MethodNode method;

    private final Map<AbstractInsnNode, Statement> holders = new IdentityHashMap<>();
    private List<Statement> statements;
    private Frame<SourceValue>[] frames;
    private String fingerprint;
    private Origins origins;
    private Boolean comparesInConstantTime;

    Body(Program program, ClassNode owner, MethodNode method) {
        this.program = program;
        this.owner = owner;
        this.method = method;
    }

    /** A method as it is once some classes replace the build's; null if there is none. */
    public static Body of(Map<String, byte[]> overlay, MethodRef method) {
        return new Program(overlay, Session.current().classes())
                .declared(method.owner.replace('.', '/'), method.name, method.descriptor);
    }

    public Program program() {
        return program;
    }

    @Override
    public String toString() {
        return Instructions.display(owner.name, method.name);
    }

    boolean is(int modifiers) {
        return (method.access & modifiers) != 0;
    }

    /** Lambdas, accessors and the methods of anonymous classes count as part of the code that uses them. */
    boolean isGenerated() {
        return is(Opcodes.ACC_SYNTHETIC) && !is(Opcodes.ACC_BRIDGE) || Program.isLocal(owner.name);
    }

    List<Statement> statements() {
        if (statements == null) {
            cut();
        }
        return statements;
    }

    Stream<AbstractInsnNode> instructions() {
        return Arrays.stream(method.instructions.toArray()).filter(insn -> insn.getOpcode() >= 0);
    }

    Stream<Value> values() {
        return instructions().map(insn -> new Value(this, insn));
    }

    Origins origins() {
        if (origins == null) {
            origins = new Origins(this);
        }
        return origins;
    }

    boolean comparesInConstantTime() {
        if (comparesInConstantTime == null) {
            comparesInConstantTime = Secrets.isComparison(this);
        }
        return comparesInConstantTime;
    }

    /** The first and last positions of the innermost loop around an instruction, or null. */
    int[] loopAround(AbstractInsnNode insn) {
        int[] loop = null;
        for (AbstractInsnNode jump = insn; jump != null; jump = jump.getNext()) {
            int start = jump instanceof JumpInsnNode ? position(((JumpInsnNode) jump).label) : Integer.MAX_VALUE;
            if (start <= position(insn) && (loop == null || start >= loop[0])) {
                loop = new int[] {start, position(jump)};
            }
        }
        return loop;
    }

    /** This method, with the lambdas, local classes and methods that it uses and that another version lacks. */
    List<Body> withParts(Program other) {
        return reachable(callee -> other.counterpart(callee) == null);
    }

    /** The instructions of {@link #withParts}. */
    Stream<Value> valuesWithParts(Program other) {
        return withParts(other).stream().flatMap(Body::values);
    }

    /** The instructions of {@link #reachable}. */
    Stream<Value> reachableValues() {
        return reachable().stream().flatMap(Body::values);
    }

    boolean isNamed(String name) {
        return method.name.equals(name);
    }

    int position(AbstractInsnNode insn) {
        return method.instructions.indexOf(insn);
    }

    Statement statementOf(AbstractInsnNode insn) {
        statements();
        return holders.get(Instructions.atOrAfter(insn));
    }

    /** Equal for methods with the same code, whatever their lines. */
    String fingerprint() {
        if (fingerprint == null) {
            // Ends the recursion of generated methods that use each other.
            fingerprint = "";
            fingerprint = statements().stream()
                    .map(part -> part.key() + part.targets().stream().map(to -> to.index).collect(Collectors.toList()))
                    .collect(Collectors.joining("\n"));
        }
        return fingerprint;
    }

    /** The generated methods that an instruction brings in. */
    List<Body> generatedFor(AbstractInsnNode insn) {
        String type = insn.getOpcode() == Opcodes.NEW ? ((TypeInsnNode) insn).desc
                : insn.getOpcode() == Opcodes.GETSTATIC ? ((FieldInsnNode) insn).owner : null;
        if (type != null && !type.equals(owner.name) && Program.isLocal(type) && program.find(type) != null) {
            return program.bodies(program.find(type));
        }
        Body callee = callee(insn);
        return callee != null && callee.isGenerated() ? Collections.singletonList(callee) : Collections.emptyList();
    }

    /** The project's methods that an instruction calls or hands out. */
    List<Body> used(AbstractInsnNode insn) {
        Body callee = callee(insn);
        return callee != null ? Collections.singletonList(callee) : generatedFor(insn);
    }

    /** This method and all of the project's that it may run, nearest first. */
    List<Body> reachable() {
        return reachable(callee -> true);
    }

    private List<Body> reachable(Predicate<Body> follows) {
        Set<Body> seen = new HashSet<>(Collections.singleton(this));
        List<Body> found = new ArrayList<>(seen);
        for (int i = 0; i < found.size(); i++) {
            Body caller = found.get(i);
            caller.instructions().flatMap(insn -> caller.used(insn).stream()).filter(follows).filter(seen::add)
                    .forEach(found::add);
        }
        return found;
    }

    /** The fields of {@link Program#isStaticState} that it may use, as {@code pkg.Class.field}. */
    public Set<String> staticState() {
        return reachable().stream().flatMap(Body::instructions).filter(program::isStaticState)
                .map(insn -> program.nameOf((FieldInsnNode) insn)).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Names outlast the renumbering of slots. The compiler's own variables have none. */
    String localName(AbstractInsnNode insn) {
        LocalVariableNode variable = variableAt(insn, position(insn));
        if (variable == null) {
            variable = variableAt(insn, position(insn) + 1);
        }
        if (variable != null) {
            return variable.name + ":" + variable.desc;
        }
        boolean named = method.localVariables != null && !method.localVariables.isEmpty();
        return named ? "?" : "#" + Instructions.slot(insn);
    }

    /** Takes a name as {@link #localName} gives it. */
    boolean hasLocal(String name) {
        return method.localVariables != null
                && method.localVariables.stream().anyMatch(it -> name.equals(it.name + ":" + it.desc));
    }

    /** Whether a store replaces a value, rather than giving its variable the first one. */
    boolean overwrites(AbstractInsnNode store) {
        return variableAt(store, position(store)) != null;
    }

    /** The stores whose value a load may see. */
    Set<AbstractInsnNode> definitions(AbstractInsnNode load) {
        statements();
        return frames[position(load)].getLocal(Instructions.slot(load)).insns;
    }

    /** The instructions that may have pushed an operand; 0 is the top of the stack. */
    Set<AbstractInsnNode> operand(AbstractInsnNode insn, int depth) {
        statements();
        Frame<SourceValue> frame = frames[position(insn)];
        return frame == null || depth >= frame.getStackSize() ? Collections.emptySet()
                : frame.getStack(frame.getStackSize() - 1 - depth).insns;
    }

    private Body callee(AbstractInsnNode insn) {
        MethodInsnNode call = Instructions.callOf(insn);
        return call == null ? null : program.resolve(call);
    }

    private LocalVariableNode variableAt(AbstractInsnNode insn, int position) {
        return method.localVariables == null ? null : method.localVariables.stream()
                .filter(variable -> variable.index == Instructions.slot(insn) && position(variable.start) <= position
                        && position < position(variable.end))
                .findFirst().orElse(null);
    }

    private void cut() {
        try {
            frames = new Analyzer<>(new SourceInterpreter()).analyze(owner.name, method);
        } catch (AnalyzerException e) {
            throw new IllegalStateException(this + " is not valid bytecode", e);
        }
        Set<AbstractInsnNode> handlers = method.tryCatchBlocks.stream()
                .map(block -> Instructions.atOrAfter(block.handler)).collect(Collectors.toSet());
        statements = new ArrayList<>();
        int line = 0;
        for (AbstractInsnNode insn : method.instructions) {
            if (insn instanceof LineNumberNode) {
                line = ((LineNumberNode) insn).line;
            } else if (insn.getOpcode() >= 0 && frames[position(insn)] != null) {
                if (frames[position(insn)].getStackSize() == 0 || handlers.contains(insn)) {
                    statements.add(new Statement(this, statements.size(), line));
                }
                Statement current = statements.get(statements.size() - 1);
                current.instructions.add(insn);
                holders.put(insn, current);
            }
        }
    }
}
