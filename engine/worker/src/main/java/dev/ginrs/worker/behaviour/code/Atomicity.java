package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Compares the calls that two versions make on collections that {@linkplain Sharing#PERHAPS may be shared}. What was
 * one step for other threads must stay one. Code that already took several steps needs its caller's lock either way.
 */
public final class Atomicity {
    private static final Pattern COMPOUND = Pattern.compile("<init>|copyOf|toArray|clone|\\w+All|\\w+If\\w*|compute"
            + "|merge|replace|forEach|sort|clear|getOrDefault|poll\\w*");
    private static final Pattern WALK = Pattern.compile("\\w*[iI]terator|\\w*[sS]tream|join|min|max|frequency");
    private static final Pattern SIZE = Pattern.compile("size|isEmpty");
    /** Marks a call that a loop or a lambda repeats. */
    private static final String REPEATED = "*";
    private static final int DEEPEST = 3;

    private final Map<String, List<String>> before;
    private final Map<String, List<String>> after;

    public Atomicity(Body original, Body variant) {
        before = calls(original, variant.program);
        after = calls(variant, original.program);
    }

    /** Whether the class, by its binary name, is a collection that is made for sharing. */
    public static boolean isThreadSafe(String className) {
        return Sharing.THREAD_SAFE.matcher(className.replace('.', '/')).lookingAt();
    }

    /** A collection whose calls differ in any way. */
    public Optional<String> changed() {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(name -> !Objects.equals(before.get(name), after.get(name))).findFirst();
    }

    /** Completes "the edit ...", or is null. */
    String problem() {
        return before.keySet().stream()
                .filter(name -> isSplit(name, before.get(name), after.getOrDefault(name, Collections.emptyList())))
                .map(name -> "takes several steps on " + name + " where the original takes one, and other threads may"
                        + " share that collection").findFirst().orElse(null);
    }

    private static boolean isSplit(String name, List<String> old, List<String> now) {
        List<String> dropped = new ArrayList<>(old);
        List<String> added = now.stream().filter(call -> !dropped.remove(call)).collect(Collectors.toList());
        if (dropped.isEmpty()) {
            added.removeIf(call -> is(call, SIZE));
        }
        boolean walks = added.stream().anyMatch(call -> is(call, WALK));
        // A loop over indexes outlasts a list that grows, which a field's may and an argument seldom does.
        boolean indexes = name.startsWith("argument") && old.contains("get" + REPEATED);
        if (walks && !indexes && old.stream().noneMatch(call -> is(call, WALK))) {
            return true;
        } else if (old.size() == 1 && !isRepeated(old.get(0))) {
            return !added.isEmpty() && (now.size() > 1 || isRepeated(now.get(0)));
        }
        return dropped.stream().filter(call -> is(call, COMPOUND)).anyMatch(whole -> walks || added.size() > 1
                || !isRepeated(whole) && added.stream().anyMatch(Atomicity::isRepeated));
    }

    private static boolean is(String call, Pattern kind) {
        return kind.matcher(call.replace(REPEATED, "")).matches();
    }

    private static boolean isRepeated(String call) {
        return call.endsWith(REPEATED);
    }

    /** The names of the methods that are called, by collection. */
    private static Map<String, List<String>> calls(Body root, Program other) {
        Map<String, List<String>> calls = new TreeMap<>();
        Stream<Value> parameters = root.origins().parameters.stream().map(parameter -> new Value(root, parameter));
        Stream<Value> obtained = root.withParts(other).stream().flatMap(Body::values)
                .filter(value -> value.isField() || value.insn instanceof MethodInsnNode);
        Stream.concat(parameters, obtained).filter(Atomicity::isCollection)
                .filter(value -> Sharing.of(value) == Sharing.PERHAPS).forEach(value -> follow(value,
                        value.body.isGenerated(), 0, calls.computeIfAbsent(name(value), key -> new ArrayList<>())));
        calls.values().removeIf(List::isEmpty);
        return calls;
    }

    private static boolean isCollection(Value value) {
        return Sharing.isCollection(value.type()) || value.type().equals("Ljava/lang/Object;")
                && value.uses().stream().anyMatch(use -> Sharing.isCollection(use.type()));
    }

    private static void follow(Value collection, boolean repeated, int depth, List<String> calls) {
        for (Use use : collection.uses()) {
            MethodInsnNode call = Instructions.callOf(use.insn);
            boolean again = repeated || use.insn instanceof InvokeDynamicInsnNode
                    || use.body.loopAround(use.insn) != null;
            if (use.callee() != null && depth < DEEPEST) {
                use.onward().forEach(parameter -> follow(parameter, again, depth + 1, calls));
            } else if (call != null && !Instructions.calls(call, Origins.VIEW)) {
                calls.add(call.name + (again ? REPEATED : ""));
            }
        }
    }

    private static String name(Value value) {
        if (value.isField()) {
            return "the field " + ((FieldInsnNode) value.insn).name;
        }
        return value.parameter() < 0 ? "the result of " + ((MethodInsnNode) value.insn).name
                : "argument " + (value.parameter() + (value.body.is(Opcodes.ACC_STATIC) ? 1 : 0));
    }
}
