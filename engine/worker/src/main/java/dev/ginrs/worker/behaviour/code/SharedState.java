package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Finds mutable objects that a variant lets calls or threads share. Each reason completes "the edit ...". */
final class SharedState {
    /** These change their receiver. Formats, matchers and digests do so even when they seem only to read. */
    private static final Pattern CHANGES_RECEIVER = Pattern.compile("java/text/\\w*Format\\.(?!clone|get|to)"
            + "|java/(util/(regex/Matcher|\\w*Calendar|Formatter)|security/MessageDigest|nio/charset/\\w+coder)\\."
            + "(?!clone)|java/[^.]+\\.(add|put|remove|retain|clear|set|sort|fill|compute|merge|push|pop|offer|poll"
            + "|append|insert|delete|reset|write|flip|position\\(I)");
    private static final Pattern FILLS_ARRAY = Pattern.compile("java/lang/(System\\.arraycopy|\\w+\\.getChars)");
    private static final Pattern PARALLEL = Pattern.compile("[^.]+\\.parallel|java/util/stream/StreamSupport");
    /** These have run their function by the time that they, or their stream's last step, return. */
    private static final Pattern RUNS_AT_ONCE =
            Pattern.compile("java/(lang/Iterable|util/(stream/|function/)?\\w+)\\.");
    private static final Pattern DEFERRED = Pattern.compile("java/util/(stream/|function/|Comparator|\\w*[iI]terator)");

    private SharedState() {
    }

    static String problem(Body before, Body after) {
        Set<String> changed = fieldsChanged(after.withParts(before.program));
        List<Body> known = before.reachable();
        changed.addAll(fieldsChanged(after.reachable().stream()
                .filter(body -> !known.contains(before.program.counterpart(body))).collect(Collectors.toList())));
        if (!changed.isEmpty()) {
            changed.removeAll(fieldsChanged(known));
        }
        if (!changed.isEmpty()) {
            return "adds shared mutable state: it changes the field " + changed.iterator().next();
        }
        List<String> captured = captured(after, before.program);
        captured(before, after.program).forEach(captured::remove);
        return captured.isEmpty() ? null
                : "shares " + captured.get(0) + " between the calls of a function that may run on several threads";
    }

    /** A field that is set on first use needs no lock only while it goes from unset to finished in one write. */
    static String cacheProblem(Body before, Body after) {
        Predicate<Use> tests = use -> Instructions.within(use.insn, Opcodes.IFEQ, Opcodes.IFNE)
                || Instructions.within(use.insn, Opcodes.IFNULL, Opcodes.IFNONNULL);
        return after.values().filter(read -> read.isField() && read.uses().stream().anyMatch(tests))
                .filter(read -> writes(after, read) > Math.max(1, writes(before, read)))
                .map(read -> "sets the field " + ((FieldInsnNode) read.insn).name + " in several steps, which other"
                        + " threads may see").findFirst().orElse(null);
    }

    private static int writes(Body body, Value read) {
        String field = Instructions.names(read.insn);
        return steps(body, insn -> Instructions.writesHeap(insn) && Instructions.names(insn).equals(field));
    }

    /** Threads may share a caller's StringBuffer, and then rely on each append being whole. */
    static String bufferProblem(Body before, Body after) {
        boolean isGiven = before.method.desc.matches(".*Ljava/lang/StringBuffer;.*\\).*");
        return isGiven && appends(before) == 1 && appends(after) > 1
                ? "takes several steps on a StringBuffer where the original takes one" : null;
    }

    private static int appends(Body body) {
        return steps(body, insn -> Instructions.names(insn).startsWith("java/lang/StringBuffer.append"));
    }

    /** An instruction in a loop counts as two. */
    private static int steps(Body body, Predicate<AbstractInsnNode> counts) {
        return body.instructions().filter(counts).mapToInt(insn -> body.loopAround(insn) == null ? 1 : 2).sum();
    }

    static boolean changesReceiver(Use use) {
        return Instructions.calls(use.insn, CHANGES_RECEIVER);
    }

    private static Set<String> fieldsChanged(List<Body> bodies) {
        return bodies.stream().filter(body -> !body.method.name.equals("<clinit>")).flatMap(Body::values)
                .flatMap(SharedState::changedBy).filter(value -> value.insn instanceof FieldInsnNode)
                .filter(field -> !isPerObject(field)).map(field -> ((FieldInsnNode) field.insn).name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** What is being constructed is not shared yet, and a local class's fields are the variables of its method. */
    private static boolean isPerObject(Value field) {
        return Instructions.within(field.insn, Opcodes.GETFIELD, Opcodes.PUTFIELD)
                && (field.body.method.name.equals("<init>") || Program.isLocal(((FieldInsnNode) field.insn).owner));
    }

    private static Stream<Value> changedBy(Value action) {
        AbstractInsnNode insn = action.insn;
        if (insn instanceof FieldInsnNode) {
            return action.isField() ? Stream.empty() : Stream.of(action);
        } else if (Instructions.calls(insn, FILLS_ARRAY)) {
            return action.operand(((MethodInsnNode) insn).name.equals("arraycopy") ? 2 : 3).stream();
        }
        boolean changes = Instructions.writesHeap(insn) || Instructions.calls(insn, CHANGES_RECEIVER);
        return changes ? action.operand(0).stream().filter(Value::isField)
                .filter(field -> !Declarations.isImmutable(field.type())) : Stream.empty();
    }

    /** The mutable objects that a method makes or fetches, and leaves to functions that other threads may run. */
    private static List<String> captured(Body root, Program other) {
        List<Body> parts = root.withParts(other);
        boolean streamsEscape = parts.stream().anyMatch(SharedState::hasForeignStreams);
        Set<Value> objects = new LinkedHashSet<>();
        parts.stream().flatMap(Body::values).forEach(maker -> {
            boolean isLambda = maker.insn instanceof InvokeDynamicInsnNode && Instructions.callOf(maker.insn) != null;
            boolean isLocal = maker.insn.getOpcode() == Opcodes.INVOKESPECIAL
                    && ((MethodInsnNode) maker.insn).name.equals("<init>")
                    && Program.isLocal(((MethodInsnNode) maker.insn).owner);
            if (!isLambda && !isLocal) {
                return;
            }
            Value function = isLambda ? maker : maker.operand(0).get(0);
            if (function.uses().stream().anyMatch(use -> use.insn != maker.insn && mayLeave(use, streamsEscape))) {
                IntStream.range(isLambda ? 0 : 1, maker.body.origins().count(maker.insn))
                        .filter(index -> isMutated(new Use(maker.body, maker.insn, index)))
                        .forEach(index -> objects.addAll(maker.operand(index)));
            }
        });
        return objects.stream().filter(value -> value.parameter() < 0 && !value.isField())
                .filter(value -> value.insn.getOpcode() != Opcodes.ACONST_NULL).map(SharedState::describe)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static boolean hasForeignStreams(Body body) {
        return !body.isGenerated() && DEFERRED.matcher(body.method.desc.replaceAll(".*\\)", "")).find()
                || body.method.desc.contains("java/util/stream/") || body.instructions().anyMatch(insn -> {
                    String names = Instructions.names(insn);
                    return Instructions.calls(insn, PARALLEL) || names.contains("Ljava/util/stream/")
                            && !names.startsWith("java/") && !(insn instanceof InvokeDynamicInsnNode);
                });
    }

    private static boolean mayLeave(Use function, boolean streamsEscape) {
        return !Instructions.calls(function.insn, RUNS_AT_ONCE) || function.type().equals("Ljava/lang/Object;")
                || Instructions.calls(function.insn, PARALLEL)
                || streamsEscape && Instructions.calls(function.insn, DEFERRED);
    }

    private static boolean isMutated(Use capture) {
        String type = capture.type();
        if (Declarations.isImmutable(type) || type.startsWith("Ljava/util/concurrent/") || capture.isLookup()) {
            return false;
        }
        Predicate<Use> mayChange = use -> !use.isLookup() && !use.isStore() && use.callee() == null;
        boolean isTable = type.startsWith("[") || Sharing.isCollection(type);
        return !isTable || capture.callee() == null
                || capture.onward().stream().anyMatch(parameter -> parameter.reaches(mayChange));
    }

    private static String describe(Value value) {
        if (value.insn instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) value.insn;
            return "the result of " + Instructions.display(call.owner, call.name);
        }
        return value.insn.getOpcode() == Opcodes.NEW
                ? "a " + Instructions.display(((TypeInsnNode) value.insn).desc, "<init>") : "an object";
    }
}
