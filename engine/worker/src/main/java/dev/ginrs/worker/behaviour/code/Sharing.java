package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Whether other threads may use a collection while a method does, in a program that is correctly synchronised. */
enum Sharing {
    /** It is the method's own, or of a class that needs a lock around every use. */
    NO,
    /** Code outside the project chooses its class. */
    PERHAPS,
    /** It is, or the project sometimes makes it, of a class that is made for sharing. */
    YES;

    private static final List<String> SIGNS = Arrays.asList("java/util/concurrent/", "synchronized", "java/util/Vector",
            "java/util/Stack", "java/util/Hashtable");
    private static final Pattern COLLECTION = Pattern.compile("Ljava/lang/Iterable;"
            + "|Ljava/util/[\\w/]*(Collection|List|Set|Map|Queue|Deque|Vector|Stack|Hashtable);");
    private static final Pattern PLAIN_CLASS = Pattern.compile("Ljava/util/(Array|Linked|Hash|Tree|Enum|Bit|Priority)");
    private static final int MOST_FOLLOWED = 100;

    static boolean isCollection(String descriptor) {
        return COLLECTION.matcher(descriptor).matches();
    }

    /** Whether a library's method is given a collection that is made for sharing, or such a text buffer. */
    static boolean isSharedBy(Value invocation) {
        MethodInsnNode call = invocation.call();
        if (call.owner.equals("java/lang/StringBuffer")) {
            return invocation.operand(0).stream().anyMatch(Value::isField);
        } else if (!COLLECTION.matcher("L" + call.owner + ";" + call.desc).find()
                || SIGNS.stream().noneMatch(invocation.body.program::mentions)) {
            return false;
        }
        return invocation.operands().stream().filter(use -> isCollection(use.type()))
                .flatMap(use -> use.values().stream()).anyMatch(value -> of(value) == YES);
    }

    static Sharing of(Value collection) {
        if (collection.is(Opcodes.NEW)) {
            return NO;
        }
        Set<Value> seen = new HashSet<>(Collections.singleton(collection));
        Deque<Value> pending = new ArrayDeque<>(seen);
        Sharing found = NO;
        while (!pending.isEmpty() && seen.size() < MOST_FOLLOWED) {
            Value value = pending.remove();
            if (isThreadSafe(value)) {
                return YES;
            } else if (!isPlain(value)) {
                List<Value> sources = value.sources();
                found = sources.isEmpty() || isOpen(value) ? PERHAPS : found;
                sources.stream().filter(seen::add).forEach(pending::add);
                // What a shared map holds is shared with it.
                if (sources.isEmpty() && value.insn instanceof MethodInsnNode
                        && isCollection("L" + value.call().owner + ";")) {
                    value.operand(0).stream().filter(seen::add).forEach(pending::add);
                }
            }
        }
        return pending.isEmpty() ? found : PERHAPS;
    }

    private static boolean isThreadSafe(Value value) {
        String type = value.type();
        return value.calls(Trait.THREAD_SAFE) && isCollection(type) || type.startsWith("L") && Trait.THREAD_SAFE
                .includesClass(value.body.program.foreignAncestor(Type.getType(type).getInternalName()));
    }

    private static boolean isPlain(Value value) {
        boolean isMade = value.calls(Trait.MAKES_PLAIN_COLLECTION)
                && value.body.program.resolve(value.call()) == null;
        // A class of the project or of a library may do its own locking.
        return isMade || value.is(Opcodes.ACONST_NULL) || PLAIN_CLASS.matcher(value.type()).lookingAt();
    }

    /** Whether code outside the project can supply it too. */
    private static boolean isOpen(Value value) {
        int visible = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;
        FieldNode field = value.isField() ? value.declaredField() : null;
        return field != null ? (field.access & Opcodes.ACC_FINAL) == 0
                && ((field.access & visible) != 0 || field.visibleAnnotations != null)
                : value.parameter() >= 0 && value.body.is(visible);
    }
}
