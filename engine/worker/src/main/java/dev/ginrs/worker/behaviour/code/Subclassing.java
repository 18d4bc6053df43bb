package dev.ginrs.worker.behaviour.code;

import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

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

    private static Stream<String> onlyIn(Body body, Body other) {
        Set<String> own = contacts(body, other.program);
        own.removeAll(contacts(other, body.program));
        return own.stream();
    }

    private static Set<String> contacts(Body body, Program other) {
        // No subclass knows of a member that only the variant has, and the removal of one is a change of the API.
        return body.reachableValues()
                .filter(value -> value.is(Opcodes.PUTFIELD) && other.resolve(value.field()) != null
                        || value.is(Opcodes.INVOKEVIRTUAL) && other.resolve(value.call()) != null)
                .map(Subclassing::contact).filter(Objects::nonNull).collect(Collectors.toCollection(TreeSet::new));
    }

    /** A subclass overrides hooks and mutators to learn of calls. An override of a public query is rare. */
    private static String contact(Value value) {
        Program program = value.body.program;
        if (value.is(Opcodes.PUTFIELD)) {
            FieldNode field = value.declaredField();
            return field != null && (field.access & Opcodes.ACC_PROTECTED) != 0
                    && Boundary.isExtensible(program, program.ownerOf(value.field()))
                    ? "a write of the protected field " + field.name : null;
        }
        Body callee = program.resolve(value.call());
        if (callee == null || callee.is(Opcodes.ACC_FINAL) || !Boundary.isExtensible(program, value.body.owner)
                || value.body.is(Opcodes.ACC_STATIC)
                || value.operand(0).stream().noneMatch(receiver -> receiver.parameter() == 0)) {
            return null;
        }
        boolean isMutator = callee.method.desc.endsWith(")V") || callee.values().anyMatch(Subclassing::endsMutator);
        return callee.is(Opcodes.ACC_PROTECTED)
                || callee.is(Opcodes.ACC_PUBLIC) && (callee.is(Opcodes.ACC_ABSTRACT) || isMutator)
                ? "a call of the overridable method " + callee.method.name : null;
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
