package dev.ginrs.worker.compile;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Cuts methods out of a compiled skeleton, to be grafted onto the real class. */
final class MethodExtractor {
    static final Pattern LOCAL_CLASS = Pattern.compile("\\$\\d");

    private final MethodRef target;
    private final String owner;
    private final Map<String, MethodNode> methods = new HashMap<>();
    /** Classes and members that javac made up: their numbers mean something else in the real file. */
    private final Set<String> madeUp = new HashSet<>();
    private int version;

    MethodExtractor(Map<String, byte[]> skeleton, MethodRef target) {
        this.target = target;
        this.owner = target.owner.replace('.', '/');
        for (byte[] bytes : skeleton.values()) {
            boolean isOwner = new ClassReader(bytes).getClassName().equals(owner);
            ClassNode type = Code.read(bytes, isOwner ? ClassReader.SKIP_DEBUG : ClassReader.SKIP_CODE);
            if (isOwner) {
                version = type.version;
                type.methods.forEach(method -> methods.put(method.name, method));
            }
            if (LOCAL_CLASS.matcher(type.name).find()) {
                madeUp.add(type.name);
            }
            type.methods.stream()
                    .filter(method -> (method.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE))
                            == Opcodes.ACC_SYNTHETIC)
                    .forEach(method -> madeUp.add(type.name + "." + method.name + method.desc));
            type.fields.stream()
                    .filter(field -> Fingerprints.isSynthetic(field.access))
                    .forEach(field -> madeUp.add(type.name + "." + field.name));
        }
    }

    /**
     * A class file with the method, under the target's name, and its lambdas. Equal code gives equal bytes. Null when
     * the method relies on anything else that javac made up.
     */
    byte[] extract(String name) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, Opcodes.ACC_PUBLIC, owner, null, "java/lang/Object", null);
        Renamer renamer = new Renamer();
        copyCode(methods.get(name), writer, target.name, renamer);
        for (int index = 0; index < renamer.lambdas.size(); index++) {
            copyCode(methods.get(renamer.lambdas.get(index)), writer, lambdaName(index), renamer);
        }
        return renamer.portable && methods.get(name).desc.equals(target.descriptor) ? writer.toByteArray() : null;
    }

    private static void copyCode(MethodNode method, ClassWriter writer, String name, Renamer renamer) {
        MethodVisitor copy =
                new MethodRemapper(writer.visitMethod(method.access, name, method.desc, null, null), renamer);
        copy.visitCode();
        method.tryCatchBlocks.forEach(block -> block.accept(copy));
        method.instructions.accept(copy);
        copy.visitMaxs(method.maxStack, method.maxLocals);
    }

    private static String lambdaName(int index) {
        return "lambda$variant$" + index;
    }

    private final class Renamer extends Remapper {
        final List<String> lambdas = new ArrayList<>();
        boolean portable = true;

        Renamer() {
            super(Opcodes.ASM9);
        }

        @Override
        public String map(String type) {
            portable &= !madeUp.contains(type);
            return type;
        }

        @Override
        public String mapFieldName(String type, String name, String descriptor) {
            portable &= !madeUp.contains(type + "." + name);
            return name;
        }

        @Override
        public String mapMethodName(String type, String name, String descriptor) {
            boolean synthetic = madeUp.contains(type + "." + name + descriptor);
            if (synthetic && type.equals(owner) && name.startsWith("lambda$")) {
                if (!lambdas.contains(name)) {
                    lambdas.add(name);
                }
                return lambdaName(lambdas.indexOf(name));
            }
            // A serialisable lambda is also known by name to a method that is not extracted.
            portable &= !synthetic && !name.equals("altMetafactory");
            return name;
        }
    }
}
