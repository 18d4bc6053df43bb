package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.calls.Literals;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Finds changes that show only to callers who override a method or assign a field, as no script does. */
final class Subclassing {
    private Subclassing() {
    }

    /** Each objection completes "the edit ...". */
    static Stream<String> problems(ChangedCode code) {
        Stream<String> contacts = code.in(code.original).stream()
                .filter(body -> !body.isGenerated() && code.partner(body) != null)
                .flatMap(body -> Stream.concat(onlyIn(body, code.partner(body)).map("drops "::concat),
                        onlyIn(code.partner(body), body).map("adds "::concat))
                        .map(change -> change + " in " + body + ", on which a subclass may rely."
                                + " Keeping that as it was, or a final class, would settle this"));
        return Stream.concat(contacts, code.in(code.variant).stream().map(body -> staleField(body, code.original)));
    }

    /** A call that is found anywhere in the other version has only moved. */
    private static Stream<String> onlyIn(Body body, Body other) {
        Set<String> own = new TreeSet<>();
        gather(body, body.owner, false, other.program, new HashSet<>(), own);
        other.reachableValues().filter(value -> value.is(Opcodes.PUTFIELD) || value.is(Opcodes.INVOKEVIRTUAL))
                .map(Subclassing::describe).forEach(own::remove);
        return own.stream();
    }

    /**
     * Follows the calls on {@code this}, an object of {@code type}. A subclass overrides hooks and mutators to learn of
     * calls. It seldom overrides a public query, and how that finds its answer is then its own affair.
     */
    private static void gather(
            Body body, ClassNode type, boolean isInQuery, Program other, Set<Body> seen, Set<String> contacts) {
        if (!seen.add(body)) {
            return;
        }
        Program program = body.program;
        for (Value value : body.values().collect(Collectors.toList())) {
            // No subclass knows of a member that only the variant has, and the removal of one is a change of the API.
            if (value.is(Opcodes.PUTFIELD) && other.resolve(value.field()) != null && isOpenField(value)) {
                contacts.add(describe(value));
            }
            boolean isOnThis = value.is(Opcodes.INVOKEVIRTUAL) && !body.is(Opcodes.ACC_STATIC)
                    && body.program.lineage(type.name).contains(body.owner)
                    && value.operand(0).stream().anyMatch(receiver -> receiver.parameter() == 0);
            Body callee = isOnThis
                    ? program.resolve(new MethodInsnNode(0, type.name, value.call().name, value.call().desc))
                    : null;
            boolean isOverridable = callee != null && !callee.is(Opcodes.ACC_FINAL)
                    && callee.is(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED) && Boundary.isExtensible(program, type);
            if (isOverridable && other.resolve(value.call()) != null
                    && (isHook(callee) || callee.is(Opcodes.ACC_PROTECTED) && !isInQuery)) {
                contacts.add(describe(value));
            }
            if (callee != null) {
                gather(callee, type, isInQuery || isOverridable && !isHook(callee), other, seen, contacts);
            } else {
                value.used().stream().filter(helper -> isHelper(helper, type))
                        .forEach(helper -> gather(helper, type, isInQuery, other, seen, contacts));
            }
        }
    }

    /** Private methods, lambdas and those of {@code super} go on with the same object. */
    private static boolean isHelper(Body callee, ClassNode type) {
        return callee.isGenerated() || callee.program.lineage(type.name).contains(callee.owner)
                && (callee.is(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC) || callee.owner != type);
    }

    private static String describe(Value contact) {
        return contact.is(Opcodes.PUTFIELD) ? "a write of the protected field " + contact.field().name
                : "a call of the overridable method " + contact.call().name
                        + Stream.of(Type.getArgumentTypes(contact.call().desc)).map(Type::getClassName)
                                .map(Literals::simpleName).collect(Collectors.joining(", ", "(", ")"));
    }

    private static boolean isOpenField(Value store) {
        FieldNode field = store.declaredField();
        return field != null && (field.access & Opcodes.ACC_PROTECTED) != 0
                && Boundary.isExtensible(store.body.program, store.body.program.ownerOf(store.field()));
    }

    private static boolean isHook(Body callee) {
        return callee.is(Opcodes.ACC_ABSTRACT) || callee.method.desc.endsWith(")V")
                || callee.values().anyMatch(Subclassing::endsMutator);
    }

    /** A method that returns its receiver, or whether it changed it, is a mutator as well. */
    private static boolean endsMutator(Value value) {
        return value.is(Opcodes.ARETURN) && value.operand(0).stream().allMatch(result -> result.parameter() == 0)
                || value.is(Opcodes.IRETURN) && value.body.method.name.matches("(add|remove|offer).*");
    }

    /** What a new field remembers goes stale if it comes from a field that callers may assign. */
    private static String staleField(Body body, Program original) {
        return body.values().filter(store -> store.is(Opcodes.PUTFIELD) || store.is(Opcodes.PUTSTATIC))
                .filter(store -> store.declaredField() != null && original.resolve(store.field()) == null
                        && original.overlays(store.field().owner) && !Program.isLocal(store.field().owner))
                .limit(1)
                .flatMap(store -> body.reachableValues().filter(Subclassing::readsAssignableField).limit(1)
                        .map(read -> "sets the new field " + store.field().name + " where it reads "
                                + read.field().name + ", which callers may assign later."
                                + " A private or final " + read.field().name + " would settle this"))
                .findFirst().orElse(null);
    }

    private static boolean readsAssignableField(Value read) {
        FieldNode field = read.isField() ? read.declaredField() : null;
        if (field == null || (field.access & Opcodes.ACC_FINAL) != 0) {
            return false;
        }
        ClassNode owner = read.body.program.ownerOf(read.field());
        return (field.access & Opcodes.ACC_PUBLIC) != 0 && Boundary.isPublic(read.body.program, owner)
                || (field.access & Opcodes.ACC_PROTECTED) != 0 && Boundary.isExtensible(read.body.program, owner);
    }
}
