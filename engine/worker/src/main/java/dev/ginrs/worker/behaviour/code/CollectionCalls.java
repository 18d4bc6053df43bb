package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/** Lists the calls that a method makes on each collection, itself or through the project's other methods. */
public final class CollectionCalls {
    /** Marks a call that a loop or a lambda repeats. */
    static final String REPEATED = "*";
    private static final int DEEPEST = 3;

    private CollectionCalls() {
    }

    /** The collections that only the variant copies or goes through, so that its cost newly grows with their size. */
    public static List<String> newlyWalked(Body original, Body variant) {
        Map<String, List<String>> before = of(original, variant.program, value -> true);
        Map<String, List<String>> after = of(variant, original.program, CollectionCalls::mayBeLarge);
        Predicate<List<String>> walks =
                calls -> calls != null && calls.stream().anyMatch(call -> is(call, Trait.READS_WHOLE));
        return after.keySet().stream().filter(name -> walks.test(after.get(name)) && !walks.test(before.get(name)))
                .filter(name -> !before.getOrDefault(name, Collections.emptyList()).contains("get" + REPEATED))
                .collect(Collectors.toList());
    }

    /** Arguments and fields, but for constants to which the project never adds. */
    private static boolean mayBeLarge(Value collection) {
        if (!collection.is(Opcodes.GETSTATIC)) {
            return collection.isField() || collection.parameter() >= 0;
        }
        return collection.accesses().stream()
                .filter(access -> !access.body.isNamed("<clinit>")).anyMatch(access -> !access.isField()
                        || access.uses().stream().anyMatch(use -> use.index == 0 && use.calls(Trait.CHANGES_RECEIVER)));
    }

    static boolean is(String call, Trait trait) {
        return trait.includesName(call.replace(REPEATED, ""));
    }

    static boolean isWalk(String call) {
        return is(call, Trait.WALKS);
    }

    /** The names of the methods that are called, by collection. */
    static Map<String, List<String>> of(Body root, Program other, Predicate<Value> wanted) {
        Map<String, List<String>> calls = new TreeMap<>();
        Stream<Value> parameters = root.origins().parameters.stream().map(parameter -> new Value(root, parameter));
        Stream<Value> obtained = root.valuesWithParts(other)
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
            MethodInsnNode call = use.call();
            boolean again = repeated || use.is(Opcodes.INVOKEDYNAMIC)
                    || use.body.loopAround(use.insn) != null;
            if (use.callee() != null && depth < DEEPEST) {
                use.onward().forEach(parameter -> follow(parameter, again, depth + 1, calls));
            } else if (call != null && !Instructions.calls(call, Trait.GIVES_VIEW)) {
                boolean isCopied = use.index > 0 && call.name.matches("(add|put)All");
                calls.add((isCopied ? "copyOf" : call.name) + (again ? REPEATED : ""));
            }
        }
    }

    private static String name(Value value) {
        if (value.isField()) {
            return "the field " + value.field().name;
        }
        return value.parameter() < 0 ? "the result of " + value.call().name
                : "argument " + (value.parameter() + (value.body.is(Opcodes.ACC_STATIC) ? 1 : 0));
    }
}
