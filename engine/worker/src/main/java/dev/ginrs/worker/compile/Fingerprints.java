package dev.ginrs.worker.compile;

import dev.ginrs.worker.watch.Code;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Names code by its content. Lambdas, accessors and local classes count as part of the method that uses them. */
public final class Fingerprints extends Remapper {
    private final Map<String, ClassNode> classes = new TreeMap<>();
    private final Map<String, String> known = new HashMap<>();

    public Fingerprints(Map<String, byte[]> files) {
        super(Opcodes.ASM9);
        for (byte[] bytes : files.values()) {
            ClassNode type = Code.readBare(bytes);
            classes.put(type.name, type);
        }
    }

    static boolean isSynthetic(int access) {
        return (access & Opcodes.ACC_SYNTHETIC) != 0;
    }

    List<ClassNode> namedClasses() {
        return classes.values().stream().filter(type -> !isLocal(type.name)).collect(Collectors.toList());
    }

    /** Null if there is no such method. */
    public String ofMethod(String owner, String name, String descriptor) {
        MethodNode method = find(owner, name, descriptor);
        return method == null ? null : once(owner + name + descriptor, () -> {
            ClassWriter writer = new ClassWriter(0);
            writer.visit(Opcodes.V1_8, 0, "A", null, null, null);
            // Only annotations on parameters need the descriptor. Stored profiles hold digests without it.
            boolean isAnnotated =
                    method.visibleParameterAnnotations != null || method.invisibleParameterAnnotations != null;
            String written = isAnnotated ? mapMethodDesc(descriptor) : "()V";
            method.accept(new MethodRemapper(writer.visitMethod(0, "a", written, null, null), this));
            return writer;
        });
    }

    @Override
    public String map(String name) {
        if (!isLocal(name)) {
            return name;
        }
        return once(name, () -> {
            ClassNode type = classes.get(name);
            type.innerClasses.clear();
            type.outerClass = null;
            ClassWriter writer = new ClassWriter(0);
            type.accept(new ClassRemapper(writer, this));
            return writer;
        });
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
        MethodNode method = find(owner, name, descriptor);
        return method != null && isSynthetic(method.access) ? ofMethod(owner, name, descriptor) : name;
    }

    private boolean isLocal(String name) {
        return classes.containsKey(name) && MethodExtractor.LOCAL_CLASS.matcher(name).find();
    }

    private MethodNode find(String owner, String name, String descriptor) {
        return !classes.containsKey(owner) ? null : classes.get(owner).methods.stream()
                .filter(method -> method.name.equals(name) && method.desc.equals(descriptor))
                .findAny().orElse(null);
    }

    private String once(String key, Supplier<ClassWriter> content) {
        if (known.putIfAbsent(key, "itself") == null) {
            known.put(key, UUID.nameUUIDFromBytes(content.get().toByteArray()).toString());
        }
        return known.get(key);
    }
}
