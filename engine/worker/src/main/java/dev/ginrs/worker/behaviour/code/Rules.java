package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The changes that no run can vouch for. Each reason completes "the edit ...". */
public final class Rules {
    private final Program original;
    private final Program variant;
    private final boolean proved;
    private final Map<Body, Optional<Effect>> firstEffects = new IdentityHashMap<>();
    /** If it is not null, only a method's own effects count, and of those only the ones that it accepts. */
    private Predicate<Value> ownEffects;

    Rules(ChangedCode code, Predicate<Value> ownEffects) {
        this(code.original, code.variant, false);
        this.ownEffects = ownEffects;
    }

    public Rules(Program original, Program variant, boolean proved) {
        this.original = original;
        this.variant = variant;
        this.proved = proved;
    }

    /** {@code edited} names the methods whose source changed, as {@code pkg.Class.name}: each gets its own check. */
    public Optional<String> firstBroken(Set<String> edited) {
        return firstBroken((before, after) -> {
            String problem = problem(before, after, edited);
            return problem != null ? problem : hazard(before, after, SharedState::problem);
        });
    }

    /** For proved edits that merge copies of code, whose effects cannot be counted beforehand. */
    public Optional<String> firstBrokenByMerging() {
        return firstBroken((before, after) -> {
            String dropped = onlyIn(before, after);
            String added = onlyIn(after, before);
            return dropped != null
                    ? "drops " + dropped
                    : added != null ? "adds " + added : hazard(before, after, SharedState::problem);
        });
    }

    /** An effect that other threads see, which one version has and the other has nowhere; or null. */
    private static String onlyIn(Body version, Body other) {
        Function<Stream<Value>, Set<String>> names = code -> code.map(Value::effect).filter(Objects::nonNull)
                .filter(effect -> effect.synchronises || !effect.hasOperands()).map(effect -> effect.name)
                .collect(Collectors.toCollection(TreeSet::new));
        Set<String> own = names.apply(version.valuesWithParts(other.program));
        if (!own.isEmpty()) {
            own.removeAll(names.apply(other.reachableValues()));
        }
        return own.stream().findFirst().orElse(null);
    }

    private Optional<String> firstBroken(BiFunction<Body, Body, String> rule) {
        Stream<String> declarations = Stream.concat(new Declarations(original, variant, proved).problems(),
                new Reflection(original, variant).problems().stream());
        Stream<String> code = original.changedBodies()
                .filter(before -> !before.isNamed("<clinit>")).map(before -> {
                    Body after = variant.counterpart(before);
                    return after == null || before.fingerprint().equals(after.fingerprint()) ? null
                            : rule.apply(before, after);
                });
        return Stream.concat(declarations, code).filter(Objects::nonNull).findFirst();
    }

    /** What would show only on other threads, to a clock, or in another JVM. A proof is no excuse. */
    static String hazard(Body before, Body after, BiFunction<Body, Body, String> sharing) {
        return Stream.<BiFunction<Body, Body, String>>of(
                        sharing,
                        Secrets::problem,
                        Identity::orderProblem,
                        (old, now) -> new Atomicity(old, now).problem(),
                        Initialisation::problemWithReads,
                        Initialisation::problemWithStarted,
                        Identity::comparisonProblem,
                        Identity::capacityProblem,
                        SharedState::cacheProblem,
                        SharedState::bufferProblem,
                        Rules::lineSeparatorProblem,
                        Rules::lowerCaseProblem,
                        Rules::typeTestProblem)
                .map(rule -> rule.apply(before, after))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** A caller's class may implement one of the project's interfaces and be of another type too. */
    private static String typeTestProblem(Body before, Body after) {
        Function<Body, List<String>> tested = body -> body.values().filter(value -> value.is(Opcodes.INSTANCEOF))
                .map(value -> ((TypeInsnNode) value.insn).desc).distinct().collect(Collectors.toList());
        List<String> old = tested.apply(before);
        List<String> now = tested.apply(after);
        for (String open : old) {
            ClassNode type = before.program.find(open);
            for (String other : type == null || (type.access & Opcodes.ACC_INTERFACE) == 0
                    ? Collections.<String>emptyList()
                    : now) {
                boolean isFinal = other.startsWith("[")
                        || other.matches("java/lang/(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double)");
                if (!isFinal
                        && old.contains(other)
                        && now.contains(open)
                        && old.indexOf(open) < old.indexOf(other) != now.indexOf(open) < now.indexOf(other)) {
                    return "changes whether " + before + " first tests for " + open.replace('/', '.') + " or for "
                            + other.replace('/', '.') + ", and an object may be both";
                }
            }
        }
        return null;
    }

    /** Where the pieces end depends on buffers and other state, which few inputs put just after a sigma. */
    private static String lowerCaseProblem(Body before, Body after) {
        Function<Body, Set<Boolean>> piecewise = body -> body.values().filter(Rules::lowersCase)
                .map(call -> call.uses().stream().anyMatch(use -> use.call() == null ? use.is(Opcodes.INVOKEDYNAMIC)
                        : use.call().name.matches("concat|append")))
                .collect(Collectors.toSet());
        Set<Boolean> old = piecewise.apply(before);
        Set<Boolean> now = piecewise.apply(after);
        return old.isEmpty() || now.isEmpty() || old.contains(true) == now.contains(true) ? null
                : "changes whether a text is put in lower case whole or piece by piece, and a Greek sigma has another"
                        + " form at the end of a piece";
    }

    private static boolean lowersCase(Value call) {
        return call.type().equals("Ljava/lang/String;") && Stream.concat(Stream.of(call), call.used().stream()
                        .flatMap(callee -> callee.reachable().stream().limit(Evidence.NEAR_CALLEES))
                        .flatMap(Body::values))
                .anyMatch(value -> value.calls("java/lang/String.toLowerCase("));
    }

    private static String lineSeparatorProblem(Body before, Body after) {
        return usesLineSeparator(before) == usesLineSeparator(after) ? null
                : "changes whether the platform's line separator is used";
    }

    private static boolean usesLineSeparator(Body root) {
        return root.reachableValues().anyMatch(value ->
                value.calls("java/lang/System.lineSeparator")
                        || value.literal() != null && value.literal().replace("%%", "").contains("%n"));
    }

    private String problem(Body before, Body after, Set<String> edited) {
        String effects = effectProblem(effects(before), effects(after));
        if (effects != null || proved) {
            return effects;
        }
        if (!edited.contains(before.owner.name.replace('/', '.') + "." + before.method.name)) {
            return "changes what " + before + " does from outside its body";
        }
        return orderProblem(before, after);
    }

    private static String effectProblem(List<Effect> before, List<Effect> after) {
        List<String> dropped = names(before);
        List<String> added = new ArrayList<>();
        names(after).stream().filter(name -> !dropped.remove(name)).forEach(added::add);
        String unseen = ", whose effect cannot be observed";
        if (!dropped.isEmpty()) {
            return "drops " + dropped.get(0) + unseen;
        } else if (!added.isEmpty()) {
            return "adds " + added.get(0) + unseen;
        }
        return IntStream.range(0, before.size()).filter(i -> !before.get(i).name.equals(after.get(i).name))
                .mapToObj(i -> "reorders " + before.get(i).name + unseen).findFirst().orElse(null);
    }

    /** The effects are the same, but other statements may have moved around them. */
    String orderProblem(Body before, Body after) {
        List<Effect> effects = effects(before);
        Alignment alignment = new Alignment(before, after);
        List<Statement> removed = alignment.changed(before);
        List<Statement> added = alignment.changed(after);
        if (copies(added) < copies(removed)) {
            Stream<String> overrides = before.reachable().stream().filter(callee -> callee != before)
                    .filter(Rules::isOverridden).map(callee -> "an override of " + callee);
            Optional<String> danger = Stream.concat(names(effects).stream(), overrides).findFirst();
            if (danger.isPresent()) {
                return "drops a copy that may protect against " + danger.get();
            }
        }
        if (effects.isEmpty()) {
            return null;
        }
        Optional<Effect> lock = effects.stream().filter(effect -> effect.synchronises).findFirst();
        if (lock.isPresent() && Stream.concat(removed.stream(), added.stream())
                .map(part -> effectsBefore(part, effect -> effect.synchronises)).distinct().count() > 1) {
            return "changes code on both sides of " + lock.get().name;
        }
        for (Statement from : removed) {
            boolean changesObjects = from.has(insn -> Instructions.writesHeap(insn) || insn instanceof MethodInsnNode);
            if (changesObjects && added.stream().anyMatch(to -> to.key().equals(from.key())
                    && effectsBefore(to, effect -> true) != effectsBefore(from, effect -> true))) {
                return "moves line " + from.line + " across an effect that cannot be observed";
            }
        }
        return null;
    }

    /** An override may do anything, such as change the collection that its caller is going through. */
    static boolean isOverridden(Body callee) {
        Program program = callee.program;
        return !callee.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE) && !callee.method.name.startsWith("<")
                && Catalogue.of(program.store).mentioning(callee.method.name).stream()
                        .filter(type -> !type.equals(callee.owner.name) && program.lineage(type).contains(callee.owner))
                        .anyMatch(type -> program.declared(type, callee.method.name, callee.method.desc) != null);
    }

    private long effectsBefore(Statement statement, Predicate<Effect> counts) {
        return statement.earlierValues().flatMap(value -> effects(value, new HashSet<>()).stream()).filter(counts)
                .count();
    }

    private List<Effect> effects(Body body) {
        return effects(body, new HashSet<>());
    }

    private List<Effect> effects(Body body, Set<Body> callers) {
        if (!callers.add(body)) {
            return Collections.emptyList();
        }
        List<Effect> effects = new ArrayList<>();
        body.values().forEach(value -> effects.addAll(effects(value, callers)));
        callers.remove(body);
        return effects;
    }

    /** A method that both versions have counts as one effect. The others are spelt out, so code may move into them. */
    private List<Effect> effects(Value value, Set<Body> callers) {
        Effect own = value.effect();
        if (own != null || ownEffects != null) {
            return own != null && (ownEffects == null || ownEffects.test(value))
                    ? Collections.singletonList(own)
                    : Collections.emptyList();
        }
        List<Effect> effects = new ArrayList<>();
        Program other = value.body.program == original ? variant : original;
        for (Body callee : value.used()) {
            if (other.counterpart(callee) == null) {
                effects.addAll(effects(callee, callers));
            } else {
                firstEffects.computeIfAbsent(callee, Rules::firstEffect).ifPresent(effects::add);
            }
        }
        return effects;
    }

    private static Optional<Effect> firstEffect(Body callee) {
        return callee.reachableValues().map(Value::effect).filter(Objects::nonNull)
                .min(Comparator.comparing(effect -> !effect.synchronises))
                .map(effect -> effect.through(callee));
    }

    private static long copies(List<Statement> statements) {
        return statements.stream().flatMap(Statement::values).filter(value -> value.calls(Trait.GIVES_COPY)).count();
    }

    private static List<String> names(List<Effect> effects) {
        return effects.stream().map(effect -> effect.name).collect(Collectors.toCollection(ArrayList::new));
    }
}
