package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Lists the calls that a method makes on each collection, itself or through the project's other methods. */
public final class CollectionCalls {
    static final Pattern WALK = Pattern.compile("\\w*[iI]terator|\\w*[sS]tream|join|min|max|frequency");
    /** Marks a call that a loop or a lambda repeats. */
    static final String REPEATED = "*";
    private static final Pattern WHOLE =
            Pattern.compile(WALK + "|<init>|copyOf|toArray|clone|(remove|retain)All|forEach|sort");
    private static final int DEEPEST = 3;

    private CollectionCalls() {
    }

    /** The collections that only the variant copies or goes through, so that its cost newly grows with their size. */
    public static List<String> newlyWalked(Body original, Body variant) {
        Map<String, List<String>> before = of(original, variant.program, value -> true);
        Map<String, List<String>> after = of(variant, original.program, CollectionCalls::mayBeLarge);
        Predicate<List<String>> walks = calls -> calls != null && calls.stream().anyMatch(call -> is(call, WHOLE));
        return after.keySet().stream().filter(name -> walks.test(after.get(name)) && !walks.test(before.get(name)))
                .filter(name -> !before.getOrDefault(name, Collections.emptyList()).contains("get" + REPEATED))
                .collect(Collectors.toList());
    }

    /** Arguments and fields, but for constants to which the project never adds. */
    private static boolean mayBeLarge(Value collection) {
        if (collection.insn.getOpcode() != Opcodes.GETSTATIC) {
            return collection.isField() || collection.parameter() >= 0;
        }
        return collection.body.program.accesses((FieldInsnNode) collection.insn).stream()
                .filter(access -> !access.body.method.name.equals("<clinit>")).anyMatch(access -> !access.isField()
                        || access.uses().stream().anyMatch(use -> use.index == 0 && SharedState.changesReceiver(use)));
    }

    static boolean is(String call, Pattern kind) {
        return kind.matcher(call.replace(REPEATED, "")).matches();
    }

    /** The names of the methods that are called, by collection. */
    static Map<String, List<String>> of(Body root, Program other, Predicate<Value> wanted) {
        Map<String, List<String>> calls = new TreeMap<>();
        Stream<Value> parameters = root.origins().parameters.stream().map(parameter -> new Value(root, parameter));
        Stream<Value> obtained = root.withParts(other).stream().flatMap(Body::values)
                .filter(value -> value.isField() || value.insn instanceof MethodInsnNode);
        Stream.concat(parameters, obtained).filter(CollectionCalls::isCollection)
                .filter(wanted).forEach(value -> follow(value,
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
                boolean isCopied = use.index > 0 && call.name.matches("(add|put)All");
                calls.add((isCopied ? "copyOf" : call.name) + (again ? REPEATED : ""));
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
