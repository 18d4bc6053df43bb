package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;

/** Says when equal is not enough: where strings and boxes are compared with {@code ==}, or tables' order is chance. */
public final class Identity {
    private static final Pattern INTERN = Pattern.compile("java/lang/String\\.intern\\(");
    private static final Pattern BY_IDENTITY = Pattern.compile("java/util/IdentityHashMap\\."
            + "|java/lang/System\\.identityHashCode");
    private static final Pattern BY_VALUE = Pattern.compile("java/[^.]+\\.(equals\\w*|compare\\w*|regionMatches)\\(");
    private static final Pattern MAY_BE_VALUE = Pattern.compile("Ljava/lang/(String|CharSequence|Object|Number|Boolean"
            + "|Byte|Character|Short|Integer|Long|Float|Double);");
    /** Their order changes from one JVM to the next. */
    private static final Pattern SALTED = Pattern.compile("java/util/(Set|Map)\\.(of\\w*|copyOf)\\(");
    private static final Pattern ITERATES = Pattern.compile("java/[^.]+\\.(iterator|stream|forEach|toArray|toString"
            + "|join|addAll|putAll|<init>)\\(");
    private static final Pattern SIZED = Pattern.compile("java/util/(concurrent/Concurrent)?Hash\\w+\\.<init>\\(I");

    private Identity() {
    }

    /** Whether the identity of the strings and boxes that either version returns or stores is part of its behaviour. */
    public static boolean matters(Body original, Body variant) {
        return Stream.concat(original.withParts(variant.program).stream(), variant.withParts(original.program).stream())
                .flatMap(Body::values).anyMatch(Identity::interns) || isCompared(original);
    }

    /** Whether it is a call of {@code intern} whose result is put to more use than any equal string could be. */
    static boolean interns(Value call) {
        return Instructions.calls(call.insn, INTERN) && call.uses().stream().anyMatch(use ->
                !Instructions.names(use.insn).startsWith("java/lang/String")
                        && !Instructions.calls(use.insn, BY_VALUE));
    }

    /** Completes "the edit ...", or is null. */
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
        return root.withParts(other).stream().flatMap(Body::values)
                .filter(test -> Instructions.within(test.insn, Opcodes.IF_ACMPEQ, Opcodes.IF_ACMPNE))
                .filter(test -> comparesIdentity(new Use(test.body, test.insn, 0))
                        && comparesIdentity(new Use(test.body, test.insn, 1))).count();
    }

    static String capacityProblem(Body before, Body after) {
        return capacities(before, after.program).equals(capacities(after, before.program)) ? null
                : "changes the capacity of a hash table that outlives the call, and so the order of later entries";
    }

    private static List<String> capacities(Body root, Program other) {
        return root.withParts(other).stream().flatMap(Body::values).filter(call -> Instructions.calls(call.insn, SIZED))
                .filter(call -> call.operand(0).stream().flatMap(table -> table.uses().stream())
                        .anyMatch(use -> use.isStore() || use.insn.getOpcode() == Opcodes.ARETURN))
                .flatMap(call -> call.operand(1).stream())
                .map(size -> Instructions.constants(size.insn) + Instructions.names(size.insn))
                .sorted().collect(Collectors.toList());
    }

    private static long saltedWalks(Body root, Program other) {
        return root.withParts(other).stream().flatMap(Body::values).filter(value -> Sharing.isCollection(value.type()))
                .filter(value -> Instructions.calls(value.insn, SALTED) || value.isField()
                        && value.sources().stream().anyMatch(source -> Instructions.calls(source.insn, SALTED)))
                .filter(table -> table.reaches(use -> Instructions.calls(use.insn, ITERATES))).count();
    }

    private static boolean isCompared(Body body) {
        List<Value> handedOut = new ArrayList<>();
        if (MAY_BE_VALUE.matcher(Type.getReturnType(body.method.desc).getDescriptor()).matches()) {
            handedOut.addAll(body.program.callers(body));
        }
        body.instructions().filter(insn -> insn instanceof FieldInsnNode && Instructions.writesHeap(insn))
                .map(FieldInsnNode.class::cast).filter(store -> MAY_BE_VALUE.matcher(store.desc).matches())
                .forEach(store -> handedOut.addAll(body.program.accesses(store)));
        return handedOut.stream().anyMatch(value -> value.reaches(Identity::comparesIdentity));
    }

    private static boolean comparesIdentity(Use use) {
        if (!Instructions.within(use.insn, Opcodes.IF_ACMPEQ, Opcodes.IF_ACMPNE)) {
            return use.insn.getOpcode() == Opcodes.MONITORENTER || Instructions.calls(use.insn, BY_IDENTITY);
        }
        boolean withValue = use.body.origins().of(use.insn, 1 - use.index).stream().map(Value::type)
                .anyMatch(type -> type.isEmpty() || MAY_BE_VALUE.matcher(type).matches());
        // A shortcut before a comparison of the same operands by value decides nothing.
        return withValue && use.body.origins().of(use.insn, use.index).stream().flatMap(value -> value.uses().stream())
                .noneMatch(other -> Instructions.calls(other.insn, BY_VALUE));
    }
}
