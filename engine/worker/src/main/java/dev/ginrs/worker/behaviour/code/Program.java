package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.runtime.ClassStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
    private final ClassStore store;
    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
    private final Map<MethodNode, Body> bodies = new IdentityHashMap<>();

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

    public boolean overlays(String name) {
        return overlay.containsKey(name.replace('/', '.'));
    }

    /** Null for a class of the tests, a library or the JDK. */
    public byte[] bytes(String name) {
        String binary = name.replace('/', '.');
        return overlay.getOrDefault(binary, store.isMain(binary) ? store.bytes(binary) : null);
    }

    /** Null where {@link #bytes} is. */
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
    public ClassNode ownerOf(FieldInsnNode access) {
        return lineage(access.owner).stream().filter(type -> field(type, access.name) != null).findFirst().orElse(null);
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

    /** The class itself, or its nearest superclass that is not the project's. */
    String foreignAncestor(String className) {
        String name = className;
        for (ClassNode type = find(name); type != null; type = find(name)) {
            name = type.superName;
        }
        return name;
    }

    /** Superclasses come before interfaces. */
    private List<ClassNode> lineage(String className) {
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
