package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Says when equal is not enough: where strings and boxes are compared with {@code ==}, or tables' order is chance. */
public final class Identity {
    /** A table is followed back through so many fields, parameters and results. */
    private static final int MOST_STEPS = 4;
    private static final Pattern MAY_BE_VALUE = Pattern.compile("Ljava/lang/(String|CharSequence|Object|Number|Boolean"
            + "|Byte|Character|Short|Integer|Long|Float|Double);");

    private Identity() {
    }

    /** Whether the identity of the strings and boxes that either version returns or stores is part of its behaviour. */
    public static boolean matters(Body original, Body variant) {
        return Stream.concat(original.valuesWithParts(variant.program), variant.valuesWithParts(original.program))
                .anyMatch(Identity::interns) || isCompared(original);
    }

    /** Whether it is a call of {@code intern} whose result is put to more use than any equal string could be. */
    static boolean interns(Value call) {
        return call.calls(Trait.INTERNS) && call.uses().stream().anyMatch(use ->
                !use.calls("java/lang/String")
                        && !use.calls(Trait.COMPARES_VALUES));
    }

    /** Gives a reason that completes "the edit ...", or null if all is well. */
    static String orderProblem(Body before, Body after) {
        return saltedWalks(after, before.program) <= saltedWalks(before, after.program) ? null
                : "goes through a Set.of or Map.of, whose order changes from one JVM to the next";
    }

    /** Small boxes and literals are shared, so {@code ==} agrees with {@code equals} on all but rare inputs. */
    static String comparisonProblem(Body before, Body after) {
        return comparisons(after, before.program) <= comparisons(before, after.program) ? null
                : "compares strings or boxes with ==";
    }

    private static long comparisons(Body root, Program other) {
        return root.valuesWithParts(other)
                .filter(test -> test.within(Opcodes.IF_ACMPEQ, Opcodes.IF_ACMPNE))
                .filter(test -> test.operands().stream().allMatch(Identity::comparesIdentity)).count();
    }

    static String capacityProblem(Body before, Body after) {
        return capacities(before, after.program).equals(capacities(after, before.program)) ? null
                : "changes the capacity of a hash table that outlives the call, and so the order of later entries";
    }

    private static List<String> capacities(Body root, Program other) {
        return root.valuesWithParts(other).filter(call -> call.calls(Trait.SIZES_HASH_TABLE))
                .filter(call -> call.operand(0).stream().flatMap(table -> table.uses().stream())
                        .anyMatch(use -> use.isStore() || use.is(Opcodes.ARETURN)))
                .flatMap(call -> call.operand(1).stream())
                .map(size -> Instructions.constants(size.insn) + size.names())
                .sorted().collect(Collectors.toList());
    }

    private static long saltedWalks(Body root, Program other) {
        return root.valuesWithParts(other).filter(value -> Sharing.isCollection(value.type()))
                .filter(value -> value.calls(Trait.MAKES_SALTED_TABLE)
                        || value.isField() && isSalted(value, MOST_STEPS))
                .filter(table -> table.reaches(use -> use.calls(Trait.SHOWS_ORDER))).count();
    }

    private static boolean isSalted(Value table, int steps) {
        return table.calls(Trait.MAKES_SALTED_TABLE)
                || steps > 0 && table.sources().stream().anyMatch(source -> isSalted(source, steps - 1));
    }

    private static boolean isCompared(Body body) {
        List<Value> handedOut = new ArrayList<>();
        if (MAY_BE_VALUE.matcher(Type.getReturnType(body.method.desc).getDescriptor()).matches()) {
            handedOut.addAll(body.program.callers(body));
        }
        body.values().filter(store -> store.is(Opcodes.PUTFIELD) || store.is(Opcodes.PUTSTATIC))
                .filter(store -> MAY_BE_VALUE.matcher(store.field().desc).matches())
                .forEach(store -> handedOut.addAll(store.accesses()));
        return handedOut.stream().anyMatch(value -> value.reaches(Identity::comparesIdentity));
    }

    private static boolean comparesIdentity(Use use) {
        if (!use.within(Opcodes.IF_ACMPEQ, Opcodes.IF_ACMPNE)) {
            return use.is(Opcodes.MONITORENTER) || use.calls(Trait.USES_IDENTITY);
        }
        boolean withValue = use.operand(1 - use.index).stream().map(Value::type)
                .anyMatch(type -> type.isEmpty() || MAY_BE_VALUE.matcher(type).matches());
        // A shortcut before a comparison of the same operands by value decides nothing.
        return withValue && use.values().stream().flatMap(value -> value.uses().stream())
                .noneMatch(other -> other.calls(Trait.COMPARES_VALUES));
    }
}
