package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Follows strings and boxes back from each {@code ==} on them, through results, fields and arguments. It goes by names
 * and keeps no code, so that it can take in the whole project.
 */
final class ComparedValues {
    private static final String VALUE = "Ljava/(lang/(String|Integer|Long|Short|Character|Float|Double)|math/\\w+);";
    private static final Pattern COMPARED = Pattern.compile(VALUE);
    private static final Pattern GIVES = Pattern.compile("(.*\\))?\\[*(" + VALUE + "|Ljava/lang/Object;)");
    private static final Pattern TAKES = Pattern.compile(".*" + VALUE + ".*\\).*");
    private static final Pattern LAMBDA = Pattern.compile("lambda\\$(.+)\\$\\d+");

    /** The methods that give a value, by their own name and descriptor or by the name of a field that they set. */
    private final Map<String, List<Maker>> givers = new HashMap<>();
    private final Map<String, List<Maker>> callers = new HashMap<>();
    private final List<Maker> comparers = new ArrayList<>();

    void read(Body body) {
        Maker maker = new Maker(body);
        listed(givers, maker.key).add(maker);
        List<Value> compared = new ArrayList<>();
        body.values().forEach(value -> {
            MethodInsnNode call = value.call();
            if (value.within(Opcodes.IF_ACMPEQ, Opcodes.IF_ACMPNE)) {
                value.operands().forEach(side -> compared.addAll(side.values()));
            } else if (value.isField()) {
                maker.take(value.field().name, value.field().desc);
            } else if (value.insn instanceof FieldInsnNode) {
                listed(givers, value.field().name).add(maker);
            } else if (call != null && !call.owner.startsWith("java/")) {
                listed(callers, call.name + call.desc).add(maker);
                maker.take(call.name + call.desc, call.desc);
            }
        });
        // Beside a comparison of values, one of identity is a short cut.
        if (compared.stream().anyMatch(side -> side.literal() != null)
                || compared.stream().flatMap(Value::knownTypes).anyMatch(type -> COMPARED.matcher(type).matches())
                && body.instructions().noneMatch(insn -> Instructions.refersTo(insn, Trait.COMPARES_VALUES))) {
            comparers.add(maker);
        }
    }

    private static List<Maker> listed(Map<String, List<Maker>> table, String key) {
        return table.computeIfAbsent(key, absent -> new ArrayList<>());
    }

    /** For each class, the names of the methods whose strings or boxes may be compared by identity. */
    Map<String, Set<String>> makers() {
        Deque<Maker> pending = new ArrayDeque<>(comparers);
        comparers.stream().filter(maker -> TAKES.matcher(maker.key).matches())
                .forEach(maker -> pending.addAll(listed(callers, maker.key)));
        Set<Maker> seen = new HashSet<>();
        Map<String, Set<String>> names = new HashMap<>();
        for (Maker maker = pending.poll(); maker != null; maker = pending.poll()) {
            if (seen.add(maker)) {
                names.computeIfAbsent(maker.owner, absent -> new HashSet<>()).add(maker.name);
                maker.sources.forEach(key -> pending.addAll(listed(givers, key)));
            }
        }
        return names;
    }

    /** A method, with the methods and fields from which it takes strings or boxes. */
    private static final class Maker {
        final String owner;
        /** A lambda goes by the method that holds it. */
        final String name;
        final String key;
        final Set<String> sources = new HashSet<>();

        Maker(Body body) {
            owner = body.owner.name.replace('/', '.');
            name = LAMBDA.matcher(body.method.name).replaceFirst("$1").replace("<init>", "new");
            key = body.method.name + body.method.desc;
        }

        void take(String source, String descriptor) {
            if (GIVES.matcher(descriptor).matches()) {
                sources.add(source);
            }
        }
    }
}
