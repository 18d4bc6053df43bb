package dev.ginrs.worker.profile;

import dev.ginrs.worker.MethodRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Names local and anonymous classes by where they stand, since javac's numbers shift whenever one is added. The body of
 * an enum constant or a field's value is {@code Op$PLUS}, and a class in a method is {@code Shop$sort$Comparator}.
 */
final class LocalNames extends Remapper {
    private final Map<String, ClassNode> classes;
    private final Map<String, String> names = new HashMap<>();
    private final Map<String, String> originals = new HashMap<>();
    private final Remapper back = new SimpleRemapper(Opcodes.ASM9, originals);

    /** Takes a top-level class and all within it, by internal name. */
    LocalNames(Map<String, ClassNode> classes) {
        super(Opcodes.ASM9);
        this.classes = classes;
        // An outer class comes before those within it, and javac's 9 before its 10.
        classes.values().stream()
                .filter(type -> NestedCode.isLocal(type.name, classes) && (type.access & Opcodes.ACC_SYNTHETIC) == 0)
                .sorted(Comparator.comparingInt((ClassNode type) -> type.name.length()))
                .forEachOrdered(this::name);
    }

    @Override
    public String map(String name) {
        return names.getOrDefault(name, name);
    }

    /** Makes a copy with the new names, in which a local class looks as if it were declared at the top level. */
    ClassNode renamed(ClassNode type) {
        ClassNode copy = new ClassNode();
        type.accept(new ClassRemapper(copy, this));
        if (names.containsKey(type.name)) {
            copy.outerClass = null;
            copy.outerMethod = null;
            copy.outerMethodDesc = null;
            copy.innerClasses.clear();
        }
        return copy;
    }

    String original(String name) {
        return back.mapType(name);
    }

    /** Names a method of a renamed class as the JVM knows it. */
    MethodRef reference(String owner, MethodNode method) {
        return new MethodRef(original(owner).replace('/', '.'), method.name, back.mapMethodDesc(method.desc));
    }

    private void name(ClassNode type) {
        String wanted = placeOf(type);
        String name = wanted;
        for (int number = 2; classes.containsKey(name) || originals.containsKey(name); number++) {
            name = wanted + number;
        }
        names.put(type.name, name);
        originals.put(name, type.name);
    }

    private String placeOf(ClassNode type) {
        InnerClassNode entry = type.innerClasses.stream().filter(inner -> inner.name.equals(type.name)).findAny()
                .orElse(new InnerClassNode(type.name, null, null, 0));
        if (type.outerClass == null) {
            return map(entry.outerName) + "$" + entry.innerName;
        }
        String field = entry.innerName == null ? fieldHolding(type) : null;
        if (field != null) {
            return map(type.outerClass) + "$" + field;
        }
        String method = type.outerMethod == null || type.outerMethod.startsWith("<") ? "init"
                : type.outerMethod.replaceFirst("^lambda\\$(.*)\\$\\d+$", "$1");
        String supertype = type.interfaces.isEmpty() ? type.superName : type.interfaces.get(0);
        String simple = entry.innerName == null ? supertype.replaceFirst(".*[/$]\\d*", "") : entry.innerName;
        return map(type.outerClass) + "$" + method + "$" + simple;
    }

    /** Finds the field in which an initialiser or constructor stores a new object of the class, or null. */
    private String fieldHolding(ClassNode type) {
        for (MethodNode method : classes.getOrDefault(type.outerClass, new ClassNode()).methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                boolean constructs = method.name.startsWith("<") && instruction.getOpcode() == Opcodes.INVOKESPECIAL
                        && ((MethodInsnNode) instruction).owner.equals(type.name);
                int next = constructs ? instruction.getNext().getOpcode() : Opcodes.NOP;
                if (next == Opcodes.PUTSTATIC || next == Opcodes.PUTFIELD) {
                    return ((FieldInsnNode) instruction.getNext()).name;
                }
            }
        }
        return null;
    }
}
