package dev.ginrs.worker;

import static org.junit.Assert.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Checks, on the compiled classes, that the worker's packages depend one way. */
public class LayersTest {
    /** From the bottom up. A package may use only those before it, so there can be no circle. */
    private static final List<String> LAYERS = Arrays.asList(
            "watch", "runtime", "", "analyzers", "altered", "modules", "jdk", "calls",
            "behaviour/code", "compile", "facts", "profile/taps", "queries", "profile", "gate", "testing",
            "inputs", "behaviour/run", "behaviour/inputs", "behaviour", "timing", "boundary", "jfr",
            "generate", "graphs");
    private static final String ROOT = "dev/ginrs/worker/";

    @Test
    public void everyPackageUsesOnlyThoseBelowIt() throws Exception {
        Path folder = Paths.get(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Set<String> packages = new TreeSet<>();
        Set<String> upwards = new TreeSet<>();
        try (Stream<Path> files = Files.walk(folder.resolve(ROOT))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".class")).toArray(Path[]::new)) {
                ClassReader reader = new ClassReader(Files.readAllBytes(file));
                String user = reader.getClassName();
                if (isMain(user)) {
                    packages.add(packageOf(user));
                    usedBy(reader).stream().filter(used -> layerOf(used) > layerOf(user))
                            .forEach(used -> upwards.add(user + " uses " + used));
                }
            }
        }
        assertEquals(new TreeSet<>(LAYERS), packages);
        assertEquals("", String.join("\n", upwards));
    }

    private static boolean isMain(String type) {
        return Files.exists(Paths.get("src/main/java", type.replaceFirst("\\$.*", "") + ".java"));
    }

    private static Set<String> usedBy(ClassReader reader) {
        Set<String> used = new TreeSet<>();
        reader.accept(new ClassRemapper(new ClassNode(), new Remapper(Opcodes.ASM9) {
            @Override
            public String map(String type) {
                used.add(type);
                return type;
            }
        }), 0);
        used.removeIf(type -> !type.startsWith(ROOT));
        return used;
    }

    private static int layerOf(String type) {
        return LAYERS.indexOf(packageOf(type));
    }

    private static String packageOf(String type) {
        return type.substring(ROOT.length(), Math.max(ROOT.length(), type.lastIndexOf('/')));
    }
}
