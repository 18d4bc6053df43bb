package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Finds mutable objects that a variant lets calls or threads share. Each reason completes "the edit ...". */
final class SharedState {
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
        return captureProblem(before, after);
    }

    static String captureProblem(Body before, Body after) {
        List<String> captured = captured(after, before.program);
        captured(before, after.program).forEach(captured::remove);
        return captured.isEmpty() ? null
                : "shares " + captured.get(0) + " between the calls of a function that may run on several threads";
    }

    /** A field that is set on first use needs no lock only while it goes from unset to finished in one write. */
    static String cacheProblem(Body before, Body after) {
        Predicate<Use> tests = use -> use.within(Opcodes.IFEQ, Opcodes.IFNE)
                || use.within(Opcodes.IFNULL, Opcodes.IFNONNULL);
        return after.values().filter(read -> read.isField() && read.uses().stream().anyMatch(tests))
                .filter(read -> writes(after, read) > Math.max(1, writes(before, read)))
                .map(read -> "sets the field " + read.field().name + " in several steps, which other"
                        + " threads may see").findFirst().orElse(null);
    }

    private static int writes(Body body, Value read) {
        return steps(body, value -> Instructions.writesHeap(value.insn) && value.names().equals(read.names()));
    }

    /** Threads may share a caller's StringBuffer, and then rely on each append being whole. */
    static String bufferProblem(Body before, Body after) {
        boolean isGiven = before.method.desc.matches(".*Ljava/lang/StringBuffer;.*\\).*");
        return isGiven && appends(before) == 1 && appends(after) > 1
                ? "takes several steps on a StringBuffer where the original takes one" : null;
    }

    private static int appends(Body body) {
        return steps(body, value -> value.calls("java/lang/StringBuffer.append"));
    }

    /** An instruction in a loop counts as two. */
    private static int steps(Body body, Predicate<Value> counts) {
        return body.values().filter(counts).mapToInt(value -> body.loopAround(value.insn) == null ? 1 : 2).sum();
    }

    private static Set<String> fieldsChanged(List<Body> bodies) {
        return bodies.stream().filter(body -> !body.isNamed("<clinit>")).flatMap(Body::values)
                .flatMap(SharedState::changedBy).filter(value -> value.insn instanceof FieldInsnNode)
                .filter(field -> !isPerObject(field)).map(field -> field.field().name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** What is being constructed is not shared yet, and a local class's fields are the variables of its method. */
    private static boolean isPerObject(Value field) {
        return field.within(Opcodes.GETFIELD, Opcodes.PUTFIELD)
                && (field.body.isNamed("<init>") || Program.isLocal(field.field().owner));
    }

    static Stream<Value> changedBy(Value action) {
        if (action.insn instanceof FieldInsnNode) {
            return action.isField() ? Stream.empty() : Stream.of(action);
        } else if (action.calls(Trait.COPIES_INTO_ARRAY)) {
            return action.operand(action.call().name.equals("arraycopy") ? 2 : 3).stream();
        }
        boolean changes = Instructions.writesHeap(action.insn) || action.calls(Trait.CHANGES_RECEIVER);
        return changes ? action.operand(0).stream().filter(Value::isField)
                .filter(field -> !Declarations.isImmutable(field.type())) : Stream.empty();
    }

    /** The mutable objects that a method makes or fetches, and leaves to functions that other threads may run. */
    private static List<String> captured(Body root, Program other) {
        List<Body> parts = root.withParts(other);
        boolean streamsEscape = parts.stream().anyMatch(SharedState::hasForeignStreams);
        Set<Value> objects = new LinkedHashSet<>();
        parts.stream().flatMap(Body::values).forEach(maker -> {
            boolean isLambda = maker.is(Opcodes.INVOKEDYNAMIC) && maker.call() != null;
            boolean isLocal = maker.is(Opcodes.INVOKESPECIAL) && maker.call().name.equals("<init>")
                    && Program.isLocal(maker.call().owner);
            if (!isLambda && !isLocal) {
                return;
            }
            Value function = isLambda ? maker : maker.operand(0).get(0);
            if (function.uses().stream().anyMatch(use -> use.insn != maker.insn && mayLeave(use, streamsEscape))) {
                maker.operands().stream().skip(isLambda ? 0 : 1).filter(SharedState::isMutated)
                        .flatMap(capture -> capture.values().stream()).flatMap(SharedState::unwrapped)
                        .forEach(objects::add);
            }
        });
        return objects.stream().filter(value -> value.parameter() < 0 && !value.isField())
                .filter(value -> !value.is(Opcodes.ACONST_NULL)).map(SharedState::describe)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** An object that only holds what it was given, in final fields, shares no more than that. */
    private static Stream<Value> unwrapped(Value object) {
        Use creation = !object.is(Opcodes.NEW) ? null : object.uses().stream()
                .filter(use -> use.index == 0 && use.callee() != null && use.callee().isNamed("<init>"))
                .findFirst().orElse(null);
        return creation == null || !onlyHolds(creation.callee()) ? Stream.of(object)
                : creation.operands().stream().skip(1).filter(given -> !Declarations.isImmutable(given.type()))
                        .flatMap(given -> given.values().stream());
    }

    private static boolean onlyHolds(Body constructor) {
        boolean isFinal = constructor.owner.fields.stream()
                .allMatch(field -> (field.access & (Opcodes.ACC_FINAL | Opcodes.ACC_STATIC)) != 0);
        return isFinal && constructor.values().allMatch(value -> value.within(Opcodes.ILOAD, Opcodes.ALOAD)
                || value.is(Opcodes.PUTFIELD) || value.is(Opcodes.RETURN) || value.calls("java/lang/Object.<init>")
                || value.is(Opcodes.INVOKESPECIAL) && value.call().owner.equals(constructor.owner.superName)
                        && !value.used().isEmpty() && onlyHolds(value.used().get(0)));
    }

    private static boolean hasForeignStreams(Body body) {
        String result = Type.getReturnType(body.method.desc).getClassName().replace("[]", "");
        return !body.isGenerated() && Trait.DEFERS_FUNCTION.includesClass(result)
                || body.method.desc.contains("java/util/stream/")
                || body.values().anyMatch(value -> value.calls(Trait.RUNS_IN_PARALLEL) || !value.calls("java/")
                        && value.names().contains("Ljava/util/stream/") && !value.is(Opcodes.INVOKEDYNAMIC));
    }

    private static boolean mayLeave(Use function, boolean streamsEscape) {
        return !function.calls(Trait.RUNS_FUNCTION_AT_ONCE) || function.type().equals("Ljava/lang/Object;")
                || function.calls(Trait.RUNS_IN_PARALLEL)
                || streamsEscape && function.calls(Trait.DEFERS_FUNCTION);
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
            return "the result of " + Instructions.display(value.call().owner, value.call().name);
        }
        return value.is(Opcodes.NEW)
                ? "a " + Instructions.display(value.names(), "<init>") : "an object";
    }
}
