package dev.ginrs.worker.facts;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** Follows strings and boxes back from each {@code ==} on them, through results, fields and arguments. */
final class Identity {
    private static final String VALUE = "Ljava/(lang/(String|Integer|Long|Short|Character|Float|Double)|math/\\w+);";
    private static final Pattern COMPARED = Pattern.compile(VALUE);
    private static final Pattern GIVES = Pattern.compile("(.*\\))?\\[*(" + VALUE + "|Ljava/lang/Object;)");
    private static final Pattern TAKES = Pattern.compile(".*" + VALUE + ".*\\).*");
    private static final Pattern BY_VALUE = Pattern.compile("equals.*|compareTo.*|contentEquals|regionMatches");
    private static final Pattern LAMBDA = Pattern.compile("lambda\\$(.+)\\$\\d+");

    /** By a method's name and descriptor, or a field's name. */
    private final Map<String, List<Maker>> givers = new HashMap<>();
    private final Map<String, List<Maker>> callers = new HashMap<>();
    private final List<Maker> comparers = new ArrayList<>();

    void read(String owner, MethodNode method, Operands operands) throws AnalyzerException {
        Maker maker = new Maker(owner, method);
        index(givers, maker.key, maker);
        boolean compares = false;
        boolean comparesWithLiteral = false;
        boolean comparesValues = false;
        for (AbstractInsnNode instruction : method.instructions) {
            int opcode = instruction.getOpcode();
            if (opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IF_ACMPNE) {
                for (int depth = 0; depth < 2; depth++) {
                    Operands.Reference side = operands.before(instruction, depth);
                    compares |= COMPARED.matcher(side.getType().getDescriptor()).matches();
                    comparesWithLiteral |= side.known instanceof String;
                }
            } else if (instruction instanceof FieldInsnNode) {
                field((FieldInsnNode) instruction, maker);
            }
            for (MethodInsnNode call : Program.callsOf(instruction)) {
                comparesValues |= BY_VALUE.matcher(call.name).matches();
                if (!call.owner.startsWith("java/")) {
                    index(callers, call.name + call.desc, maker);
                    maker.take(call.name + call.desc, call.desc);
                }
            }
        }
        // Beside a comparison of values, one of identity is a short cut.
        if (comparesWithLiteral || compares && !comparesValues) {
            comparers.add(maker);
        }
    }

    private void field(FieldInsnNode field, Maker maker) {
        if (field.getOpcode() == Opcodes.PUTFIELD || field.getOpcode() == Opcodes.PUTSTATIC) {
            index(givers, field.name, maker);
        } else {
            maker.take(field.name, field.desc);
        }
    }

    private static void index(Map<String, List<Maker>> table, String key, Maker maker) {
        table.computeIfAbsent(key, absent -> new ArrayList<>()).add(maker);
    }

    /** For each class, the names of the methods whose strings or boxes may be compared by identity. */
    Map<String, Set<String>> makers() {
        Deque<Maker> pending = new ArrayDeque<>(comparers);
        comparers.stream().filter(maker -> TAKES.matcher(maker.key).matches())
                .forEach(maker -> pending.addAll(callers.getOrDefault(maker.key, Collections.emptyList())));
        Set<Maker> seen = new HashSet<>();
        Map<String, Set<String>> names = new HashMap<>();
        for (Maker maker = pending.poll(); maker != null; maker = pending.poll()) {
            if (seen.add(maker)) {
                names.computeIfAbsent(maker.owner, absent -> new HashSet<>()).add(maker.name);
                maker.sources.forEach(key -> pending.addAll(givers.getOrDefault(key, Collections.emptyList())));
            }
        }
        return names;
    }

    private static final class Maker {
        private final String owner;
        /** A lambda goes by the method that holds it. */
        private final String name;
        private final String key;
        private final Set<String> sources = new HashSet<>();

        Maker(String owner, MethodNode method) {
            this.owner = Program.dotted(owner);
            name = LAMBDA.matcher(method.name).replaceFirst("$1").replace("<init>", "new");
            key = method.name + method.desc;
        }

        void take(String source, String descriptor) {
            if (GIVES.matcher(descriptor).matches()) {
                sources.add(source);
            }
        }
    }
}
