package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.calls.Literals;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;

/** Finds new tables that may grow without end or go stale. Each objection completes "the edit ...". */
final class Caches {
    private static final Pattern FEW_KEYS =
            Pattern.compile("L[^<]*<L?java/(lang/(Class|Character|Byte|Boolean|reflect/)|util/Locale|nio/charset/).*");
    private static final Pattern TABLE = Pattern.compile("Ljava/util/(concurrent/)?\\w*(Map|Set);");
    private static final Pattern SEALING =
            Pattern.compile("java/util/(Collections\\.unmodifiable|(Map|Set)\\.(of|copyOf))");
    private static final Pattern KEY = Pattern.compile("Ljava/util/[\\w/]*Map<L([\\w/$]+)");

    private Caches() {
    }

    /** Returns null unless a field of the variant is new, and such a table. */
    static String problem(ChangedCode code, ClassNode owner, FieldNode field) {
        ClassNode before = code.original.overlays(owner.name) ? code.original.find(owner.name) : null;
        if (before != null && Program.field(before, field.name) != null) {
            return null;
        }
        FieldInsnNode access = new FieldInsnNode(Opcodes.GETSTATIC, owner.name, field.name, field.desc);
        String key = changingKey(code.variant, field);
        // A table that is only renamed, or moved to another class, is as sound as it was.
        if (key != null && code.original.changedClasses().stream().flatMap(type -> type.fields.stream())
                .noneMatch(old -> field.signature.equals(old.signature))) {
            return "remembers in " + field.name + " something of each " + Literals.simpleName(key.replace('/', '.'))
                    + ", which callers can change between two calls. A table that lasts for one call would settle this";
        }
        return isBounded(code, field, access) ? null
                : "adds the cache " + field.name + ", which nothing keeps from growing."
                        + " Limit its size, or make it unmodifiable";
    }

    /** Few scripts find the one change of a key that makes a remembered answer wrong. */
    private static String changingKey(Program program, FieldNode field) {
        for (Matcher key = KEY.matcher(String.valueOf(field.signature)); key.find(); ) {
            ClassNode type = program.find(key.group(1));
            if (type != null && Boundary.isPublic(program, type) && program.lineage(type.name).stream()
                    .flatMap(each -> program.bodies(each).stream()).anyMatch(Caches::isSetter)) {
                return type.name;
            }
        }
        return null;
    }

    private static boolean isSetter(Body body) {
        return body.is(Opcodes.ACC_PUBLIC) && !body.isNamed("<init>") && !body.method.desc.startsWith("()")
                && !body.is(Opcodes.ACC_STATIC) && !body.isNamed("equals")
                && body.values().flatMap(SharedState::changedBy).findAny().isPresent();
    }

    /** A lasting table is bounded by few keys, by weak ones, or by code that looks at its size or empties it. */
    private static boolean isBounded(ChangedCode code, FieldNode field, FieldInsnNode access) {
        return (field.access & Opcodes.ACC_STATIC) == 0
                || !TABLE.matcher(field.desc).matches()
                || field.signature != null && FEW_KEYS.matcher(field.signature).matches()
                || code.variant.accesses(access).stream().flatMap(value -> value.uses().stream())
                        .anyMatch(use -> use.names().matches("[^.]+\\.(size|mappingCount|remove|clear)\\b.*"))
                || code.variant.mentions("removeEldestEntry")
                || code.valuesIn(code.variant).anyMatch(value -> value.names().contains("WeakHashMap"))
                || Declarations.isOnlyRead(code.variant, access)
                || isSealed(code.variant, field, access);
    }

    /** Such a table was filled by the method that gave it, and the field can add nothing. */
    private static boolean isSealed(Program program, FieldNode field, FieldInsnNode access) {
        return (field.access & Opcodes.ACC_FINAL) != 0 && program.accesses(access).stream()
                .filter(store -> store.is(Opcodes.PUTSTATIC))
                .flatMap(store -> store.body.operand(store.insn, 0).stream())
                .allMatch(table -> SEALING.matcher(Instructions.names(table)).lookingAt());
    }
}
