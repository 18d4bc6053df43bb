package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/** Finds new fields that are set on first use in an order that other threads may see half done, as races seldom do. */
public final class Publication {
    private Publication() {
    }

    /** The objection completes "the edit ...". The fields of objects count only if calls that only read now write. */
    public static Optional<String> problem(ChangedCode code, boolean readersWrite) {
        Predicate<Value> isNew = access -> access.declaredField() != null
                && !Program.isLocal(access.field().owner) && code.original.resolve(access.field()) == null;
        return code.in(code.variant).stream()
                .filter(body -> !body.method.name.startsWith("<") && !body.is(Opcodes.ACC_SYNCHRONIZED))
                .flatMap(Body::values)
                .filter(store -> store.is(Opcodes.PUTSTATIC) || readersWrite && store.is(Opcodes.PUTFIELD))
                .filter(store -> isNew.test(store) && isTestedWithoutLock(store))
                .map(store -> isFilledLater(store)
                        ? "sets " + store.field().name + " before it fills it, which other threads may see."
                                + " Fill a local first"
                        : isLooseFlag(store, isNew)
                                ? "sets the flag " + store.field().name + " in a way that lets other threads see it"
                                        + " before the value. Make it volatile and set it last"
                                : null)
                .filter(Objects::nonNull)
                .findFirst();
    }

    private static boolean isTestedWithoutLock(Value store) {
        return store.body.values()
                .filter(read -> read.isField() && read.names().equals(store.names()))
                .filter(read -> store.body.values().limit(position(read)).noneMatch(it -> it.is(Opcodes.MONITORENTER)))
                .flatMap(read -> read.uses().stream())
                .anyMatch(use -> use.within(Opcodes.IFEQ, Opcodes.IFNE)
                        || use.within(Opcodes.IFNULL, Opcodes.IFNONNULL));
    }

    private static boolean isFilledLater(Value store) {
        List<Value> stored = store.operand(store.operands().size() - 1);
        return stored.stream().noneMatch(value -> value.type().startsWith("Ljava/util/concurrent/"))
                && later(store)
                        .filter(write -> write.within(Opcodes.IASTORE, Opcodes.SASTORE) || write.is(Opcodes.PUTFIELD)
                                || write.calls(Trait.CHANGES_RECEIVER))
                        .flatMap(write -> write.operand(0).stream())
                        .filter(target -> !Declarations.isImmutable(target.type()))
                        .anyMatch(target ->
                                stored.contains(target) || target.isField() && target.names().equals(store.names()));
    }

    /** A flag that is written on another path than the value, as for a hash of zero, needs no order. */
    private static boolean isLooseFlag(Value flag, Predicate<Value> isNew) {
        boolean isVolatile = (flag.declaredField().access & Opcodes.ACC_VOLATILE) != 0;
        List<Value> code = flag.body.values().collect(Collectors.toList());
        return flag.field().desc.equals("Z") && (isVolatile ? later(flag) : code.stream())
                .filter(store -> store.is(flag.insn.getOpcode()) && !store.names().equals(flag.names()))
                .filter(isNew)
                .anyMatch(store -> position(store) > position(flag)
                        ? code.subList(position(flag), position(store)).stream().noneMatch(Publication::leaves)
                        : code.subList(position(store), position(flag)).stream().noneMatch(Publication::leaves));
    }

    private static boolean leaves(Value value) {
        return value.is(Opcodes.GOTO) || value.within(Opcodes.IRETURN, Opcodes.RETURN);
    }

    private static Stream<Value> later(Value value) {
        return value.body.values().skip(position(value) + 1);
    }

    private static int position(Value value) {
        return value.body.values().collect(Collectors.toList()).indexOf(value);
    }
}
