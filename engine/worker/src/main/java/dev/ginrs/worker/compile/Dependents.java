package dev.ginrs.worker.compile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** The classes that name some given ones, directly or through others, in code or in a string. */
public final class Dependents implements Operation {
    private List<String> folders;
    private List<String> classes;

    @Override
    public Set<String> run(Channel channel) throws IOException {
        Map<String, Set<String>> users = new HashMap<>();
        for (String folder : folders) {
            try (Stream<Path> files = Files.walk(Paths.get(folder))) {
                for (Object file : files.filter(path -> path.toString().endsWith(".class")).toArray()) {
                    noteUses(Files.readAllBytes((Path) file), users);
                }
            }
        }
        Set<String> found = new HashSet<>(classes);
        Deque<String> pending = new ArrayDeque<>(classes);
        while (!pending.isEmpty()) {
            users.getOrDefault(pending.pop(), Collections.emptySet()).stream().filter(found::add).forEach(pending::add);
        }
        return found;
    }

    private static void noteUses(byte[] bytes, Map<String, Set<String>> users) {
        try {
            ClassReader reader = new ClassReader(bytes);
            String user = reader.getClassName().replace('/', '.');
            reader.accept(new ClassRemapper(new ClassNode(), new Remapper(Opcodes.ASM9) {
                @Override
                public String map(String type) {
                    users.computeIfAbsent(type.replace('/', '.'), key -> new HashSet<>()).add(user);
                    return type;
                }

                @Override
                public Object mapValue(Object value) {
                    return value instanceof String && ((String) value).contains(".")
                            ? map((String) value) : super.mapValue(value);
                }
            }), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        } catch (IllegalArgumentException | IndexOutOfBoundsException notAClass) {
            // Tests keep broken class files among their resources.
        }
    }
}
