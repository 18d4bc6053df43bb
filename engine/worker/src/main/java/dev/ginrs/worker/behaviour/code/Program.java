package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.runtime.ClassStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** One version of the project's main classes, as bytecode. Names are internal ones, with slashes. */
public final class Program {
    private static final Pattern LOCAL_CLASS = Pattern.compile("\\$\\d");

    private final Map<String, byte[]> overlay;
    final ClassStore store;
    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
    private final Map<MethodNode, Body> bodies = new IdentityHashMap<>();
    private final Map<String, List<Value>> references = new HashMap<>();
    private final Map<String, Boolean> mentioned = new HashMap<>();

    /** The overlay's classes, by binary name, replace the build's. */
    public Program(Map<String, byte[]> overlay, ClassStore store) {
        this.overlay = overlay;
        this.store = store;
    }

    /** The classes of the changed files. */
    public List<ClassNode> changedClasses() {
        return overlay.keySet().stream().sorted().map(name -> find(name.replace('.', '/')))
                .collect(Collectors.toList());
    }

    Stream<Body> changedBodies() {
        return changedClasses().stream().flatMap(type -> bodies(type).stream());
    }

    public boolean overlays(String name) {
        return overlay.containsKey(name.replace('/', '.'));
    }

    /** Null for a class of the tests, a library or the JDK. */
    public byte[] bytes(String name) {
        String binary = name.replace('/', '.');
        return overlay.getOrDefault(binary, store.isMain(binary) ? store.bytes(binary) : null);
    }

    /** The parsed class, or null if it is not one of the project's main classes. */
    public ClassNode find(String name) {
        return classes.computeIfAbsent(name, key -> Optional.ofNullable(bytes(key)).map(Program::parse)).orElse(null);
    }

    public static ClassNode parse(byte[] bytes) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        return node;
    }

    /** Anonymous and local classes, whose numbers change when one is added or removed. */
    public static boolean isLocal(String className) {
        return LOCAL_CLASS.matcher(className).find();
    }

    public Body body(ClassNode owner, MethodNode method) {
        return bodies.computeIfAbsent(method, key -> new Body(this, owner, method));
    }

    public List<Body> bodies(ClassNode owner) {
        return owner.methods.stream().map(method -> body(owner, method)).collect(Collectors.toList());
    }

    /** The method that a class itself declares, or null. */
    public Body declared(String className, String name, String descriptor) {
        ClassNode owner = find(className);
        return owner == null ? null : owner.methods.stream()
                .filter(method -> method.name.equals(name) && method.desc.equals(descriptor))
                .findFirst().map(method -> body(owner, method)).orElse(null);
    }

    /** Says whether another version's method has a name in the source, and this version has none like it. */
    public boolean lacks(Body body) {
        return !body.isGenerated() && counterpart(body) == null;
    }

    /** A class's static initialiser, or null. */
    Body initialiser(String className) {
        return declared(className, "<clinit>", "()V");
    }

    /** This version of another version's method. Null if it has none, or if its name is the compiler's choice. */
    Body counterpart(Body other) {
        return other.isGenerated() ? null : declared(other.owner.name, other.method.name, other.method.desc);
    }

    /** The project's method that a call names, inherited or not; null if it is a library's. */
    Body resolve(MethodInsnNode call) {
        return lineage(call.owner).stream().map(type -> declared(type.name, call.name, call.desc))
                .filter(Objects::nonNull).findFirst().orElse(null);
    }

    /** The project's class that declares a field, or null. */
    ClassNode ownerOf(FieldInsnNode access) {
        return lineage(access.owner).stream().filter(type -> field(type, access.name) != null).findFirst().orElse(null);
    }

    /** A field as {@code pkg.Class.field}. */
    public String nameOf(FieldInsnNode access) {
        ClassNode owner = ownerOf(access);
        return (owner == null ? access.owner : owner.name).replace('/', '.') + "." + access.name;
    }

    /** The reads and writes of one of the project's fields. */
    List<Value> accesses(FieldInsnNode access) {
        ClassNode owner = ownerOf(access);
        return owner == null ? Collections.emptyList() : references(owner, access.name, access.desc,
                field(owner, access.name).access, insn -> insn instanceof FieldInsnNode
                        && ((FieldInsnNode) insn).name.equals(access.name) && ownerOf((FieldInsnNode) insn) == owner);
    }

    /** The calls and method references that may lead to a method. */
    List<Value> callers(Body callee) {
        MethodNode method = callee.method;
        Set<String> supertypes = new HashSet<>();
        if (!callee.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE) && !method.name.equals("<init>")) {
            lineage(callee.owner.name).forEach(type -> supertypes.add(type.name));
        }
        return references(callee.owner, method.name, method.desc, method.access, insn -> {
            MethodInsnNode call = Instructions.callOf(insn);
            return call != null && call.name.equals(method.name) && call.desc.equals(method.desc)
                    && (supertypes.contains(call.owner) || resolve(call) == callee);
        });
    }

    /** Whether any class file holds some text. */
    boolean mentions(String text) {
        return mentioned.computeIfAbsent(text, key -> mentioning(key).findAny().isPresent());
    }

    private Stream<String> mentioning(String text) {
        Stream<String> changed = overlay.keySet().stream().sorted()
                .filter(name -> Catalogue.holds(overlay.get(name), text)).map(name -> name.replace('.', '/'));
        return Stream.concat(changed, Catalogue.of(store).mentioning(text).stream().filter(name -> !overlays(name)));
    }

    private List<Value> references(ClassNode owner, String member, String descriptor, int access,
            Predicate<AbstractInsnNode> refers) {
        String nest = (access & Opcodes.ACC_PRIVATE) == 0 ? "" : owner.name.replaceAll("\\$.*", "");
        String name = member.equals("<init>") ? owner.name : member;
        return references.computeIfAbsent(owner.name + "." + member + descriptor, key -> mentioning(name)
                .filter(type -> type.startsWith(nest) && Catalogue.holds(bytes(type), descriptor))
                .flatMap(type -> bodies(find(type)).stream()).flatMap(Body::values)
                .filter(value -> refers.test(value.insn)).collect(Collectors.toList()));
    }

    /** Whether it uses a static field of the project that may change, or hold something that does. */
    public boolean isStaticState(AbstractInsnNode insn) {
        FieldNode field = Instructions.within(insn, Opcodes.GETSTATIC, Opcodes.PUTSTATIC)
                ? resolve((FieldInsnNode) insn) : null;
        return field != null && (field.access & Opcodes.ACC_SYNTHETIC) == 0
                && ((field.access & Opcodes.ACC_FINAL) == 0 || !Declarations.isImmutable(field.desc));
    }

    /** Null for a library's field. */
    FieldNode resolve(FieldInsnNode access) {
        ClassNode owner = ownerOf(access);
        return owner == null ? null : field(owner, access.name);
    }

    public static FieldNode field(ClassNode owner, String name) {
        return owner.fields.stream().filter(field -> field.name.equals(name)).findFirst().orElse(null);
    }

    /** The fields that one version of a class declares in its source and another lacks. */
    static Stream<FieldNode> fieldsOnlyIn(ClassNode version, ClassNode other) {
        return version.fields.stream()
                .filter(field -> (field.access & Opcodes.ACC_SYNTHETIC) == 0 && field(other, field.name) == null);
    }

    /** The class itself, or its nearest superclass that is not the project's. */
    String foreignAncestor(String className) {
        String name = className;
        for (ClassNode type = find(name); type != null; type = find(name)) {
            name = type.superName;
        }
        return name;
    }

    /** A class and its supertypes in the project. Superclasses come before interfaces. */
    List<ClassNode> lineage(String className) {
        List<ClassNode> types = new ArrayList<>();
        for (ClassNode type = find(className); type != null; type = find(type.superName)) {
            types.add(type);
        }
        for (int i = 0; i < types.size(); i++) {
            types.get(i).interfaces.stream().map(this::find).filter(type -> type != null && !types.contains(type))
                    .forEach(types::add);
        }
        return types;
    }
}
