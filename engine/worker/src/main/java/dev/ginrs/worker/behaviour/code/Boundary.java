package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** The methods that code outside the project can call in both versions, and how near each is to the change. */
public final class Boundary {
    private static final int MOST_HELPERS = 3;
    private static final Pattern INTERNAL = Pattern.compile("/(internal|impl)/");
    private static final int MOST_ENTRIES = 48;

    private final ChangedCode code;
    /** For each method that may lead to changed code, by its key, this is the fewest calls that it takes. */
    private final Map<String, Integer> distances = new HashMap<>();
    private final List<Body> affected = new ArrayList<>();
    private final Set<String> called = new HashSet<>();
    private final Map<ClassNode, Confinement> confinements = new HashMap<>();
    private final ClassValue<List<Field>> fields = Classes.cache(this::findFields);
    /** No public method leads to the change, as in an application whose classes a framework calls. */
    private final boolean isClosed;
    /** A small program is often nothing but its {@code main}, while an application's may start a server. */
    private final boolean allowsMain;

    public Boundary(ChangedCode code) {
        this(code, false);
    }

    public Boundary(ChangedCode code, boolean allowsMain) {
        this.code = code;
        this.allowsMain = allowsMain;
        Map<String, List<Value>> uses = usesByMember();
        Stream.of(code.original, code.variant)
                .flatMap(version -> code.in(version).stream())
                .forEach(body -> add(body, 0));
        for (int i = 0; i < affected.size(); i++) {
            Body callee = affected.get(i);
            usersOf(callee, uses).forEach(user -> {
                called.add(user == callee ? "" : key(callee));
                add(user, distances.get(key(callee)) + 1);
            });
        }
        isClosed = affected.stream().noneMatch(body -> isPublic(body) && isInBoth(body));
    }

    /** Says whether a script may call it. Only what the project's own code calls may change its contract. */
    public boolean allows(Executable executable) {
        if (!Classes.isMain(executable.getDeclaringClass())) {
            return true;
        }
        Body body = bodyOf(executable);
        return body != null && allows(body);
    }

    /** Returns how many calls lie between it and changed code, or -1 if it cannot lead there. */
    public int distance(Executable executable) {
        Body body = bodyOf(executable);
        return body == null ? -1 : distances.getOrDefault(key(body), -1);
    }

    /** Lists the methods that a script may call and that lead to the change, the nearest first. */
    public List<MethodRef> entries() {
        return affected.stream().filter(this::allows).limit(MOST_ENTRIES)
                .map(body -> new MethodRef(body.owner.name.replace('/', '.'), body.method.name, body.method.desc))
                .collect(Collectors.toList());
    }

    /** Says whether code outside the project can name a class of the original. */
    public boolean isVisible(Class<?> type) {
        ClassNode found = code.original.find(Type.getInternalName(type));
        return found == null ? Modifier.isPublic(type.getModifiers())
                : isPublic(code.original, found) || isClosed && !Program.isLocal(found.name);
    }

    /** Says whether only the variant has a class. */
    public boolean isNew(Class<?> type) {
        String name = Type.getInternalName(type);
        return code.variant.overlays(name) && !code.original.overlays(name);
    }

    /** Says whether a class is hidden, and may have a stand-in of another name in the other version. */
    public boolean isReplaceable(Class<?> type) {
        String name = Type.getInternalName(type);
        boolean isOld = code.original.overlays(name);
        return isOld != code.variant.overlays(name) && (!isOld || !isVisible(type)) || isOld && Program.isLocal(name);
    }

    /** Says whether a caller can read a static field in both versions. */
    public boolean hasConstant(String owner, String name) {
        return Stream.of(code.original, code.variant)
                .map(version -> version.find(owner.replace('.', '/')))
                .allMatch(type -> type == null
                        || Program.field(type, name) != null && (isClosed || isPublic(code.original, type)));
    }

    /** Lists by name the public fields that an object of the project has in both versions. */
    public List<Field> fieldsOf(Class<?> type) {
        return fields.get(type);
    }

    /** The threads of a race may ask at once, and the programs are not made for that. */
    private synchronized List<Field> findFields(Class<?> type) {
        try {
            return Stream.of(type.getFields())
                    .filter(field -> !Classes.isStatic(field) && isVisible(field.getDeclaringClass()))
                    .filter(this::isPublicInBoth)
                    .sorted(Comparator.comparing(Field::getName)).map(Access::open).collect(Collectors.toList());
        } catch (LinkageError optionalLibraryMissing) {
            return Collections.emptyList();
        }
    }

    private boolean isPublicInBoth(Field field) {
        FieldInsnNode access = new FieldInsnNode(Opcodes.GETFIELD, Type.getInternalName(field.getDeclaringClass()),
                field.getName(), Type.getDescriptor(field.getType()));
        return Stream.of(code.original, code.variant).map(version -> version.resolve(access)).allMatch(
                found -> found != null && (found.access & Opcodes.ACC_PUBLIC) != 0 && found.desc.equals(access.desc));
    }

    /** Says whether anything but a static initialiser calls a method, or could by way of a supertype. */
    public boolean isUsed(Body body) {
        boolean isIdle = body.isNamed("<init>") && body.is(Opcodes.ACC_PRIVATE);
        return !isDead(body) && !onlyInitialises(body, MOST_HELPERS)
                && (called.contains(key(body)) || !isIdle && (!isPublic(body) || isInBoth(body)));
    }

    /** No script runs the code that makes a new constant, which shows by what is later read from it. */
    private boolean onlyInitialises(Body body, int depth) {
        boolean isHelper = body.isNamed("<init>") ? !isPublic(body)
                : body.is(Opcodes.ACC_PRIVATE) && body.is(Opcodes.ACC_STATIC) && !body.isGenerated();
        if (depth == 0 || !isHelper || code.other(body.program).counterpart(body) != null) {
            return body.isNamed("<clinit>");
        }
        List<Value> calls = body.program.callers(body);
        return !calls.isEmpty() && calls.stream()
                .allMatch(call -> !call.is(Opcodes.INVOKEDYNAMIC) && onlyInitialises(call.body, depth - 1));
    }

    /** People give a helper class more constructors and overrides than their program calls. */
    private boolean isDead(Body body) {
        if (isPublic(body.program, body.owner) || code.partner(body) != null || body.is(Opcodes.ACC_PRIVATE)
                || body.method.visibleAnnotations != null || body.owner.visibleAnnotations != null) {
            return false;
        } else if (body.isNamed("<init>") || body.is(Opcodes.ACC_STATIC)) {
            return !isClosed && body.program.callers(body).isEmpty();
        }
        Confinement objects = confinements.computeIfAbsent(body.owner, type -> new Confinement(body.program, type));
        return !isClosed && (body.owner.access & (Opcodes.ACC_INTERFACE | Opcodes.ACC_ABSTRACT)) == 0
                && !objects.mayCall(body);
    }

    static boolean isPublic(Program version, ClassNode type) {
        boolean isHidden = type.innerClasses.stream().filter(inner -> inner.name.equals(type.name))
                .anyMatch(inner -> (inner.access & Opcodes.ACC_PUBLIC) == 0 || inner.outerName == null
                        || version.find(inner.outerName) != null && !isPublic(version, version.find(inner.outerName)));
        return (type.access & Opcodes.ACC_PUBLIC) != 0 && !isHidden && !INTERNAL.matcher(type.name).find();
    }

    /** Says whether code outside the project can extend a class. */
    static boolean isExtensible(Program version, ClassNode type) {
        return (type.access & Opcodes.ACC_FINAL) == 0 && isPublic(version, type) && version.bodies(type).stream()
                .anyMatch(body -> body.isNamed("<init>") && body.is(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED));
    }

    /** A subclass may call a protected method with values that the project's own calls never give it. */
    private boolean isForSubclasses(Body body) {
        Body partner = code.partner(body);
        return body.is(Opcodes.ACC_PROTECTED) && !body.is(Opcodes.ACC_SYNTHETIC) && !body.isNamed("<init>")
                && partner != null && partner.is(Opcodes.ACC_PROTECTED) && isExtensible(body.program, body.owner)
                && code.in(body.program).contains(body);
    }

    private boolean allows(Body body) {
        boolean isTop = !body.is(Opcodes.ACC_PRIVATE) && !body.isGenerated() && !called.contains(key(body));
        return !body.isNamed("<clinit>")
                && (allowsMain || !body.isNamed("main"))
                && isInBoth(body)
                && (isPublic(body) || isForSubclasses(body) || isClosed && isTop);
    }

    private static boolean isPublic(Body body) {
        return body.is(Opcodes.ACC_PUBLIC) && !body.is(Opcodes.ACC_SYNTHETIC) && isPublic(body.program, body.owner);
    }

    /** A method that moves to a supertype, or overrides an inherited one, still stands. */
    private boolean isInBoth(Body body) {
        Program other = code.other(body.program);
        boolean isGone = body.program.overlays(body.owner.name) && !other.overlays(body.owner.name);
        Body found = isGone
                ? null
                : other.resolve(new MethodInsnNode(0, body.owner.name, body.method.name, body.method.desc));
        return found == null
                ? !isGone && body.method.name.matches("toString|equals|hashCode")
                : found.is(Opcodes.ACC_PUBLIC) == body.is(Opcodes.ACC_PUBLIC)
                        && found.is(Opcodes.ACC_STATIC) == body.is(Opcodes.ACC_STATIC)
                        && (!body.isNamed("<init>") || found.owner.name.equals(body.owner.name));
    }

    private Body bodyOf(Executable executable) {
        String owner = Type.getInternalName(executable.getDeclaringClass());
        return executable instanceof Method
                ? code.original.declared(owner, executable.getName(), Type.getMethodDescriptor((Method) executable))
                : code.original.declared(owner, "<init>", Type.getConstructorDescriptor((Constructor<?>) executable));
    }

    private void add(Body body, int distance) {
        if (distances.putIfAbsent(key(body), distance) == null) {
            affected.add(body);
        }
    }

    /** Indexes the calls and the reads of static fields in both versions, by name and descriptor. */
    private Map<String, List<Value>> usesByMember() {
        Stream<Body> all = Catalogue.of(code.original.store).classes().stream().map(code.original::find)
                .flatMap(type -> code.original.bodies(type).stream());
        return Stream.concat(all, code.variant.changedBodies()).flatMap(Body::values)
                .filter(use -> use.is(Opcodes.GETSTATIC) || Instructions.callOf(use.insn) != null)
                .collect(Collectors.groupingBy(use -> use.is(Opcodes.GETSTATIC) ? use.field().owner
                        : Instructions.callOf(use.insn).name + Instructions.callOf(use.insn).desc));
    }

    /** All that read a class's fields use its initialiser. A method is also used through those it overrides. */
    private static Stream<Body> usersOf(Body callee, Map<String, List<Value>> uses) {
        String member = callee.isNamed("<clinit>") ? callee.owner.name : callee.method.name + callee.method.desc;
        boolean isVirtual = !callee.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE) && !callee.isNamed("<init>");
        List<ClassNode> lineage = isVirtual ? callee.program.lineage(callee.owner.name) : Collections.emptyList();
        Stream<Body> overridden = lineage.stream().skip(1)
                .map(type -> callee.program.declared(type.name, callee.method.name, callee.method.desc))
                .filter(Objects::nonNull);
        Stream<Value> direct = uses.getOrDefault(member, Collections.emptyList()).stream().filter(use -> {
            MethodInsnNode call = Instructions.callOf(use.insn);
            Body named = call == null ? callee : use.body.program.resolve(call);
            return named != null && named.owner.name.equals(callee.owner.name);
        });
        // The JDK calls the methods of a hidden class on behalf of whoever made it.
        Stream<Body> makers = isVirtual && callee.is(Opcodes.ACC_PUBLIC) && !isPublic(callee.program, callee.owner)
                ? callee.program.bodies(callee.owner).stream().filter(body -> body.isNamed("<init>"))
                : Stream.empty();
        return Stream.of(direct.map(use -> use.body), overridden, makers).flatMap(Function.identity());
    }

    private static String key(Body body) {
        return body.owner.name + "." + body.method.name + body.method.desc;
    }
}
