package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * What the bytecode alone tells of a change that may alter all that is private: what no run could vouch for, and what
 * it does to the public API. Each objection completes "the edit ...".
 */
public final class BoundaryRules {
    private static final Pattern FOR_TOOLS =
            Pattern.compile(".*(Deprecated|Null|Nonnull|SafeVarargs|FunctionalInterface|ReturnValue).*");
    private static final Pattern OPAQUE = Pattern.compile("java\\.(text\\..*|lang\\.Runnable|util\\."
            + "(Comparator|Random|function\\..*|stream\\.Collector|concurrent\\.(Callable|.*Future|Executor.*)))");
    private static final int MOST_OBJECTIONS = 6;
    private static final int VISIBLE = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

    private final ChangedCode code;

    public BoundaryRules(ChangedCode code) {
        this.code = code;
    }

    /** Gives several at once, since learning of each may cost someone a whole verdict. */
    public Optional<String> objection(boolean isByRules) {
        Stream<String> declarations = code.original.changedClasses().stream()
                .filter(type -> code.variant.overlays(type.name) && !Program.isLocal(type.name))
                .flatMap(type -> declarationProblems(type, code.variant.find(type.name)));
        Stream<String> additions = code.variant.changedClasses().stream().flatMap(type -> Stream.concat(
                Stream.of(new Initialisation(code.variant, code.original, type).problemWithAdded(isByRules)),
                type.fields.stream().map(field -> Caches.problem(code, type, field))));
        Stream<String> hazards = code.in(code.original).stream()
                .filter(body -> !body.isNamed("<clinit>") && !body.isGenerated())
                .filter(body -> code.likeness(body) != null)
                .flatMap(body -> Stream.of(
                        Rules.hazard(body, code.likeness(body), SharedState::captureProblem),
                        new Rules(code, BoundaryRules::matters).orderProblem(body, code.likeness(body))));
        return Stream.of(
                        declarations,
                        new Reflection(code.original, code.variant).withoutTests().problems().stream(),
                        additions,
                        effectProblems(),
                        Callbacks.problems(code),
                        hazards,
                        code.in(code.original).stream().map(BoundaryRules::opaqueResult),
                        Subclassing.problems(code))
                .flatMap(Function.identity())
                .filter(Objects::nonNull)
                .distinct()
                .limit(MOST_OBJECTIONS)
                .reduce((earlier, next) -> earlier + ". It also " + next);
    }

    /** Callers use such a result in ways that no script does. */
    private static String opaqueResult(Body body) {
        String result = Type.getReturnType(body.method.desc).getClassName();
        return body.is(VISIBLE) && Boundary.isPublic(body.program, body.owner) && OPAQUE.matcher(result).matches()
                ? "changes " + body + ", whose " + result + " cannot be compared."
                        + " Leaving that method as it was would settle this"
                : null;
    }

    /** Names the effects of the changed code that leave no trace in any result. Both versions must have them alike. */
    public Set<String> outsideEffects() {
        Set<String> names = effects(code.original, BoundaryRules::isOutside);
        names.addAll(effects(code.variant, BoundaryRules::isOutsideIfAdded));
        return names;
    }

    /** Names the locks that the variant's changed code takes. */
    public Set<String> locks() {
        return effects(code.variant, BoundaryRules::isLock);
    }

    /** Names those of {@link #locks} that can guard static state, as a lock that each object has for itself cannot. */
    public Set<String> staticLocks() {
        return effects(code.variant, lock -> isLock(lock) && (isStaticLock(lock)
                || Stream.concat(Stream.of(lock.body), lock.used().stream())
                        .flatMap(Body::instructions).noneMatch(code.variant::isStaticState)));
    }

    private static boolean isLock(Value value) {
        return value.effect().synchronises && !(value.insn instanceof FieldInsnNode) && !value.is(Opcodes.MONITOREXIT)
                && !value.calls("java/util/concurrent/atomic/");
    }

    private static boolean isStaticLock(Value lock) {
        return lock.is(Opcodes.INVOKESTATIC) || lock.operands().stream().limit(1).flatMap(use -> use.values().stream())
                .noneMatch(holder -> holder.is(Opcodes.GETFIELD) || holder.parameter() >= 0);
    }

    /** Lists what a caller that was compiled against one version may miss or find in the other. */
    public List<String> apiChanges() {
        Set<String> before = api(code.original);
        Set<String> after = api(code.variant);
        return Stream.concat(
                        before.stream()
                                .filter(member -> !after.contains(member))
                                .map("removes "::concat),
                        after.stream()
                                .filter(member -> !before.contains(member))
                                .map("adds "::concat))
                .collect(Collectors.toList());
    }

    private static Set<String> api(Program version) {
        Set<String> members = new TreeSet<>();
        for (ClassNode type : Lists.filter(version.changedClasses(), each -> Boundary.isPublic(version, each))) {
            String name = type.name.replace('/', '.');
            members.add("the class " + name);
            Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                    .filter(parent -> !parent.equals("java/lang/Object"))
                    .forEach(parent -> members.add("the supertype " + parent.replace('/', '.') + " of " + name));
            type.fields.stream()
                    .filter(field -> (field.access & VISIBLE) != 0)
                    .forEach(field ->
                            members.add(Type.getType(field.desc).getClassName() + " " + name + "." + field.name));
            version.bodies(type).stream()
                    .filter(body -> body.is(VISIBLE) && !body.is(Opcodes.ACC_SYNTHETIC))
                    .forEach(body -> members.add(
                            Type.getReturnType(body.method.desc).getClassName() + " " + name + "." + body.method.name
                                    + Stream.of(Type.getArgumentTypes(body.method.desc))
                                            .map(Type::getClassName)
                                            .collect(Collectors.joining(", ", "(", ")"))));
        }
        return members;
    }

    private Stream<String> declarationProblems(ClassNode before, ClassNode after) {
        String name = before.name.replace('/', '.');
        List<String> problems = new ArrayList<>();
        problems.add(annotationProblem(name, before.visibleAnnotations, after.visibleAnnotations));
        for (FieldNode field : before.fields) {
            FieldNode now = Program.field(after, field.name);
            if (now != null && (field.access & VISIBLE) != 0 && !Objects.equals(field.value, now.value)) {
                problems.add("changes the value of the constant " + name + "." + field.name
                        + ", of which callers hold copies");
            }
            if (now != null && (field.access & ~now.access & Opcodes.ACC_VOLATILE) != 0) {
                problems.add("drops volatile from " + name + "." + field.name + ", on which other threads may rely");
            }
            problems.add(annotationProblem(
                    field.name, field.visibleAnnotations, now == null ? null : now.visibleAnnotations));
        }
        for (Body method : code.original.bodies(before)) {
            Body now = code.partner(method);
            if (now != null) {
                problems.add(annotationProblem(
                        method.toString(), method.method.visibleAnnotations, now.method.visibleAnnotations));
                problems.add(lockProblem(method, now));
            }
        }
        boolean isSerialisable = code.original.lineage(before.name).stream()
                .anyMatch(type -> type.interfaces.contains("java/io/Serializable"));
        problems.add(
                isSerialisable && !serialForm(before).equals(serialForm(after))
                        ? "changes the serialised form of " + name
                        : null);
        return problems.stream();
    }

    /** Only a new field, such as a cache, can call for a new lock. */
    private static String lockProblem(Body before, Body after) {
        if (before.is(Opcodes.ACC_SYNCHRONIZED) == after.is(Opcodes.ACC_SYNCHRONIZED)) {
            return null;
        }
        boolean addsField = after.owner.fields.stream().anyMatch(it -> Program.field(before.owner, it.name) == null);
        return before.is(Opcodes.ACC_SYNCHRONIZED) ? "drops the lock of " + before
                : addsField ? null : "adds a lock to " + before + ", for which other threads would have to wait";
    }

    private static Set<String> serialForm(ClassNode type) {
        return type.fields.stream().filter(field -> (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_TRANSIENT)) == 0)
                .map(field -> field.name + field.desc).collect(Collectors.toSet());
    }

    /** A framework may act on an annotation, and no script runs one. */
    private static String annotationProblem(String subject, List<AnnotationNode> before, List<AnnotationNode> after) {
        Function<List<AnnotationNode>, Set<String>> texts = annotations -> annotations == null
                ? Collections.emptySet()
                : annotations.stream()
                        .filter(each -> !FOR_TOOLS.matcher(each.desc).matches())
                        .map(Annotations::describe)
                        .collect(Collectors.toSet());
        return texts.apply(before).equals(texts.apply(after))
                ? null
                : "changes the annotations of " + subject + ", on which a framework may act";
    }

    private Stream<String> effectProblems() {
        Set<String> dropped = effects(code.original, BoundaryRules::matters);
        dropped.removeAll(effects(code.variant, value -> true));
        Set<String> added = effects(code.variant, BoundaryRules::isOutsideIfAdded);
        added.removeAll(effects(code.original, value -> true));
        return Stream.concat(dropped.stream().map("drops "::concat), added.stream().map("adds "::concat))
                .map(change -> change + ", whose effect cannot be observed");
    }

    private Set<String> effects(Program version, Predicate<Value> counts) {
        return code.valuesIn(version).filter(value -> value.effect() != null && counts.test(value))
                .map(value -> value.effect().name).collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean matters(Value value) {
        return isOutside(value) || value.effect().synchronises && !isConfinedLock(value);
    }

    /** No other thread can wait for an object that the method has just made, or for a part of one. */
    private static boolean isConfinedLock(Value lock) {
        return lock.is(Opcodes.MONITOREXIT)
                || lock.is(Opcodes.MONITORENTER)
                        && lock.operand(0).stream()
                                .allMatch(holder -> holder.is(Opcodes.NEW)
                                        || holder.is(Opcodes.INVOKEVIRTUAL)
                                                && holder.operand(0).stream().allMatch(owner -> owner.is(Opcodes.NEW)));
    }

    /** A wipe that goes may leave a secret behind. One that comes is a write like any other, which later calls show. */
    private static boolean isOutsideIfAdded(Value value) {
        return isOutside(value) && !Effect.isWipe(value.body, value.insn);
    }

    /** A hidden class's {@code flush} may do no more than write what it holds, which shows in the content. */
    private static boolean onlyEmptiesBuffer(Body callee) {
        return !Boundary.isPublic(callee.program, callee.owner) && !Rules.isOverridden(callee)
                && !callee.is(Opcodes.ACC_ABSTRACT)
                && callee.reachableValues().filter(value -> value.effect() != null).map(Value::call)
                        .allMatch(call -> call != null && !call.name.matches("close|flush")
                                && Trait.SHOWS_IN_CONTENT.includes(call.owner, call.name, call.desc));
    }

    /** The project's own methods are run, and what a library returns is compared wherever it goes. */
    private static boolean isOutside(Value value) {
        MethodInsnNode call = Instructions.callOf(value.insn);
        if (value.effect().synchronises || call == null) {
            return !value.effect().synchronises;
        }
        Body callee = value.body.program.resolve(call);
        if (callee != null) {
            return callee.is(Opcodes.ACC_NATIVE) || callee.comparesInConstantTime()
                    || call.name.matches("close|flush") && !onlyEmptiesBuffer(callee);
        }
        String ancestor = value.body.program.foreignAncestor(call.owner);
        boolean isLibrarysReader = !ancestor.startsWith("java") && Effect.extendsReader(ancestor);
        String owner = isLibrarysReader && call.name.matches("mark|reset|skip|read") ? "java/io/Reader" : ancestor;
        boolean isForResult = !Sites.isMutation(value.insn) && !owner.startsWith("java")
                || call.name.matches("(check|require|validate|verify).*|notNull|isTrue");
        return !isForResult
                && !Trait.SHOWS_IN_CONTENT.includes(owner, call.name, call.desc)
                && !(owner.equals("java/lang/Object") && call.itf);
    }
}
