package dev.ginrs.worker.altered;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.watch.Code;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** What the classes of a patch's files show of the build, and ask of it. */
public final class Inspect implements Operation {
    /** The classes from javac alone, without and with the patch. */
    private Map<String, byte[]> original;
    private Map<String, byte[]> patched;
    /** The original, as the build left it. */
    private Map<String, byte[]> built;

    private static final class Inspection {
        /** A class that the build does not leave as javac makes it. */
        String altered;
        /** The packages that only the patch uses. */
        Set<String> newPackages;
    }

    @Override
    public Inspection run(Channel channel) {
        Inspection inspection = new Inspection();
        inspection.altered = original.keySet().stream().sorted().filter(name -> !built.containsKey(name)
                || !Arrays.equals(essence(original.get(name)), essence(built.get(name)))).findFirst().orElse(null);
        inspection.newPackages = packages(patched);
        inspection.newPackages.removeAll(packages(original));
        return inspection;
    }

    private static byte[] essence(byte[] bytes) {
        ClassNode type = Code.readBare(bytes);
        type.innerClasses.clear();
        type.methods.sort(Comparator.comparing(method -> method.name + method.desc));
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static Set<String> packages(Map<String, byte[]> classes) {
        Set<String> packages = new TreeSet<>();
        for (byte[] bytes : classes.values()) {
            Code.readBare(bytes).accept(new ClassRemapper(new ClassNode(), new Remapper(Opcodes.ASM9) {
                @Override
                public String map(String type) {
                    packages.add(type.substring(0, Math.max(0, type.lastIndexOf('/'))).replace('/', '.'));
                    return type;
                }
            }));
        }
        return packages;
    }
}
