package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The rules for static fields that come or go with their initialisers. Each reason completes "the edit ...". */
final class Initialisation {
    /** Libraries call these on the objects that they are given. */
    private static final Pattern CALLBACK = Pattern.compile("toString|hashCode|equals|compare(To)?|run|call|get|apply");
    private static final String PLAIN = "(?:[ZBCSIJFD]|Ljava/lang/String;)";
    private static final Pattern PLAIN_PARAMETERS = Pattern.compile("\\((?:\\[*" + PLAIN + ")*\\).*");
    private static final Pattern PLAIN_RESULT = Pattern.compile(".*\\)(?:V|" + PLAIN + ")");
    private static final Pattern CLOSED_CLASS = Pattern.compile(
            "java/(?:lang/(?:String|StringBuilder|Math|Character|Integer|Long|ThreadLocal|\\w+Exception)|util/Arrays)");
    /** These serve reflection, or as locks. */
    private static final Pattern HANDLE =
            Pattern.compile("L(?:java/lang/(?:Object|reflect/\\w+|invoke/\\w+Handle)|sun/misc/Unsafe);");

    private final Program program;
    private final Program other;
    private final ClassNode type;
    private final Body initialiser;

    /** For a class of one version, and its fields that the other lacks. */
    Initialisation(Program program, Program other, ClassNode type) {
        this.program = program;
        this.other = other;
        this.type = type;
        initialiser = program.initialiser(type.name);
    }

    /** A constant must have the value that its expression would give at any later time, and have it before any use. */
    String problemWithAdded(boolean isByRules) {
        for (Statement statement : statements()) {
            String field = "the new field " + ownField(statement).orElse("of " + type.name.replace('/', '.'));
            List<Value> code = code(statement);
            Optional<String> input = code.stream().filter(value -> !(isByRules && makesAtomic(value)))
                    .map(value -> unsteady(value, code)).filter(Objects::nonNull).findFirst();
            if (input.isPresent()) {
                return "sets " + field + " once, from " + input.get();
            } else if (statement.values().anyMatch(this::mayBeReentered)) {
                return "keeps " + field + " for each thread, in code that may call back into itself or pass it on."
                        + " Using it only between calls of private methods, strings and arrays would settle this";
            } else if (isInCycle(code)) {
                return "sets " + field + " from a class whose initialiser uses this one, so either may be seen unset";
            } else if (statement.values().filter(store -> store.is(Opcodes.PUTSTATIC) && isOwn(store.insn))
                    .anyMatch(store -> isReadEarly(statement, store.accesses()))) {
                return "lets an initialiser that runs earlier read " + field + " before it is set";
            }
        }
        return null;
    }

    /** A new read of an existing field may also come before the field is set. */
    static String problemWithReads(Body before, Body after) {
        Set<String> known = staticReads(before, after.program).map(read -> read.names())
                .collect(Collectors.toSet());
        return staticReads(after, before.program).filter(read -> known.add(read.names()))
                .filter(read -> {
                    ClassNode owner = after.program.ownerOf(read.field());
                    return owner != null && new Initialisation(after.program, before.program, owner).isTooEarly(read);
                }).map(read -> "reads " + after.program.nameOf(read.field())
                        + " in code that an initialiser may run before that field is set").findFirst().orElse(null);
    }

    /** Using a class runs its initialiser, which may register something elsewhere. */
    static String problemWithStarted(Body before, Body after) {
        Set<String> old = started(before);
        Set<String> now = started(after);
        return Stream.concat(old.stream(), now.stream()).filter(name -> old.contains(name) != now.contains(name))
                .sorted().findFirst().map(name -> "changes whether a static initialiser runs that uses another class's"
                        + " state: that of " + name.replace('/', '.') + ", from " + after).orElse(null);
    }

    private static Set<String> started(Body root) {
        Program program = root.program;
        Initialisation own = new Initialisation(program, program, root.owner);
        List<ClassNode> running = program.lineage(root.owner.name);
        return root.reachableValues().map(own::initialises).distinct()
                .flatMap(own::initialisers).filter(start -> !running.contains(start.owner))
                .filter(start -> start.reachableValues().anyMatch(use -> program.isStaticState(use.insn)
                        && program.ownerOf(use.field()) != start.owner && !own.staysAsItIs(use)))
                .map(start -> start.owner.name).collect(Collectors.toSet());
    }

    /** Nothing can be registered in such a field, and it reads the same at any time. */
    private boolean staysAsItIs(Value read) {
        FieldInsnNode access = read.field();
        // A read whose value goes unused is there to initialise its class.
        if (!isFinal(program.resolve(access)) || read.uses().isEmpty()) {
            return false;
        } else if (read.uses().stream().allMatch(use -> use.within(Opcodes.IFNULL, Opcodes.IFNONNULL))) {
            return true;
        } else if (!isProjects(access.desc)) {
            return HANDLE.matcher(access.desc).matches()
                    || read.uses().stream().allMatch(Use::isLookup) && Declarations.isOnlyRead(program, access);
        }
        ClassNode held = program.find(Type.getType(access.desc).getInternalName());
        List<ClassNode> lineage = program.lineage(held.name);
        return (held.access & Opcodes.ACC_FINAL) != 0
                && lineage.stream().allMatch(it -> program.find(it.superName) != null || isRoot(it.superName))
                && lineage.stream().flatMap(it -> it.fields.stream())
                        .filter(field -> (field.access & Opcodes.ACC_STATIC) == 0)
                        .allMatch(field -> isFinal(field) && Declarations.isImmutable(field.desc));
    }

    private static boolean isRoot(String name) {
        return name.matches("java/lang/(Object|Enum|Record)");
    }

    private static Stream<Value> staticReads(Body root, Program other) {
        return root.valuesWithParts(other)
                .filter(value -> value.is(Opcodes.GETSTATIC));
    }

    private boolean isTooEarly(Value read) {
        return read.accesses().stream()
                .filter(access -> access.body == initialiser && !access.isField()).limit(1)
                .anyMatch(store -> runsBefore(initialiser.statementOf(store.insn)).contains(read));
    }

    String problemWithRemoved() {
        return statements().stream().flatMap(statement -> code(statement).stream()).map(this::effect)
                .filter(Objects::nonNull).map(effect -> "drops " + effect + " from a static initialiser")
                .findFirst().orElse(null);
    }

    private List<Statement> statements() {
        if (initialiser == null || (type.access & Opcodes.ACC_SYNTHETIC) != 0) {
            return Collections.emptyList();
        }
        return initialiser.statements().stream().filter(part -> !other.overlays(type.name) || part.has(this::isOwn))
                .collect(Collectors.toList());
    }

    private Optional<String> ownField(Statement statement) {
        return statement.instructions.stream().filter(this::isOwn).map(insn -> ((FieldInsnNode) insn).name)
                .reduce((earlier, later) -> later);
    }

    /** Whether it uses a static field that only this version has. */
    private boolean isOwn(AbstractInsnNode insn) {
        ClassNode owner = Instructions.within(insn, Opcodes.GETSTATIC, Opcodes.PUTSTATIC)
                ? program.ownerOf((FieldInsnNode) insn) : null;
        if (owner == null || !program.overlays(owner.name) || ((FieldInsnNode) insn).name.startsWith("$")) {
            return false;
        }
        return !other.overlays(owner.name)
                || Program.field(other.find(owner.name), ((FieldInsnNode) insn).name) == null;
    }

    private List<Value> code(Statement statement) {
        Stream<Value> called = statement.values().flatMap(value -> value.used().stream())
                .flatMap(callee -> callee.reachable().stream()).distinct().flatMap(Body::values);
        return Stream.concat(statement.values(), called).collect(Collectors.toList());
    }

    /** Each atomic variable is safe alone, and only a rule is known not to rely on two of them together. */
    private static boolean makesAtomic(Value value) {
        return value.calls("java/util/concurrent/atomic/") && value.is(Opcodes.INVOKESPECIAL);
    }

    private String effect(Value value) {
        if (value.is(Opcodes.PUTSTATIC) && !isOwn(value.insn)) {
            return "a write of " + program.nameOf(value.field());
        }
        Effect effect = value.effect();
        return effect == null || Effect.isWipe(value.body, value.insn) ? null : effect.name;
    }

    private String unsteady(Value value, List<Value> code) {
        if (value.is(Opcodes.GETSTATIC) && program.isStaticState(value.insn) && !isOwn(value.insn)) {
            return isSteady(value.field(), code) ? null : program.nameOf(value.field()) + ", which can change";
        } else if (value.calls(Trait.MAKES_SELF_CHANGING_MAP)) {
            return "a map that changes when it is read";
        }
        String setting = Sensitivity.defaultReadBy(value);
        return setting != null ? setting + ", which can change" : effect(value);
    }

    private boolean isSteady(FieldInsnNode read, List<Value> code) {
        FieldNode field = program.resolve(read);
        if (!isFinal(field)) {
            return false;
        } else if (!isProjects(field.desc)) {
            return (field.access & Opcodes.ACC_PRIVATE) != 0 && Declarations.isOnlyRead(program, read);
        }
        return code.stream().filter(value -> value.is(Opcodes.GETFIELD))
                .map(Value::declaredField)
                .allMatch(part -> isFinal(part) && (Declarations.isImmutable(part.desc) || isProjects(part.desc)));
    }

    private static boolean isFinal(FieldNode field) {
        return field != null && (field.access & Opcodes.ACC_FINAL) != 0;
    }

    private boolean isProjects(String descriptor) {
        return descriptor.startsWith("L") && program.find(Type.getType(descriptor).getInternalName()) != null;
    }

    /** A value that a thread reuses is spoilt if a caller's own code runs meanwhile, and makes the same call again. */
    private boolean mayBeReentered(Value store) {
        return store.is(Opcodes.PUTSTATIC) && store.field().desc.equals("Ljava/lang/ThreadLocal;")
                && store.accesses().stream().map(access -> access.body).filter(user -> user != initialiser)
                        .anyMatch(user -> !PLAIN_RESULT.matcher(user.method.desc).matches()
                                || user.reachableValues().anyMatch(this::mayCallBack));
    }

    private boolean mayCallBack(Value value) {
        MethodInsnNode call = Instructions.callOf(value.insn);
        Body callee = call == null ? null : program.resolve(call);
        if (callee != null) {
            boolean isFinal = callee.is(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL)
                    || (callee.owner.access & Opcodes.ACC_FINAL) != 0;
            return !isFinal && !callee.isNamed("<init>");
        } else if (value.insn instanceof InvokeDynamicInsnNode) {
            return !PLAIN_PARAMETERS.matcher(((InvokeDynamicInsnNode) value.insn).desc).matches();
        }
        return call != null
                && !(CLOSED_CLASS.matcher(call.owner).matches() && PLAIN_PARAMETERS.matcher(call.desc).matches());
    }

    private boolean isInCycle(List<Value> code) {
        Stream<Body> others = code.stream().map(this::initialises).filter(each -> each != type)
                .flatMap(this::initialisers).distinct();
        return mayRun(others.flatMap(Body::values)).stream().anyMatch(value -> initialises(value) == type);
    }

    private boolean isReadEarly(Statement statement, List<Value> reads) {
        return runsBefore(statement).stream()
                .anyMatch(value -> reads.contains(value) || value.calls(Trait.RUNS_BY_NAME));
    }

    private Set<Value> runsBefore(Statement statement) {
        return mayRun(Stream.concat(initialisers(type).flatMap(Body::values), statement.earlierValues()));
    }

    /** Some code, and all that it may call or initialise. A method counts once an object that has it is made. */
    private Set<Value> mayRun(Stream<Value> start) {
        Set<Value> found = start.collect(Collectors.toCollection(LinkedHashSet::new));
        Set<Body> entered = new HashSet<>();
        Set<Body> overriding = new HashSet<>();
        Set<String> called = new HashSet<>();
        for (List<Value> latest = new ArrayList<>(found); !latest.isEmpty(); found.addAll(latest)) {
            List<Body> next = new ArrayList<>();
            for (Value value : latest) {
                next.addAll(value.used());
                initialisers(initialises(value)).forEach(next::add);
                MethodInsnNode call = value.call();
                if (call != null && call.name.equals("<init>")) {
                    program.lineage(call.owner).forEach(made -> overriding.addAll(program.bodies(made)));
                } else if (call != null) {
                    called.add(call.name + call.desc);
                }
            }
            overriding.stream().filter(body -> called.contains(body.method.name + body.method.desc)
                    || CALLBACK.matcher(body.method.name).matches()).forEach(next::add);
            latest = next.stream().filter(entered::add).flatMap(Body::values).collect(Collectors.toList());
        }
        return found;
    }

    /** The project's class that an instruction initialises, or null. */
    private ClassNode initialises(Value value) {
        if (value.within(Opcodes.GETSTATIC, Opcodes.PUTSTATIC)) {
            return program.ownerOf(value.field());
        }
        return value.is(Opcodes.NEW) ? program.find(value.names())
                : value.is(Opcodes.INVOKESTATIC) ? program.find(value.call().owner) : null;
    }

    /** The initialisers of a class and its supertypes, but for the one under way. */
    private Stream<Body> initialisers(ClassNode start) {
        return start == null ? Stream.empty() : program.lineage(start.name).stream().filter(each -> each != type)
                .map(each -> program.initialiser(each.name)).filter(Objects::nonNull);
    }
}
