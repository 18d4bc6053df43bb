package dev.ginrs.worker.gate;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.MethodRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Reads which classes and files each class of the project refers to, and for test code which methods too. */
public final class ReadUses implements Operation {
    /** These find the project's classes by name or by scanning, so what they run need not be named anywhere. */
    private static final Pattern FINDERS = Pattern.compile("java/util/ServiceLoader|javax/script/.*"
            + "|(org/springframework|io/quarkus|io/micronaut|io/cucumber|cucumber|com/google/inject|org/jboss"
            + "|org/jbehave|com/intuit/karate|org/glassfish/jersey/test|org/junit/platform/suite)/.*");

    private List<String> mainFolders;
    private List<String> testFolders;
    /** Maps the path of each changed file to the words by which a string in the code may name it. */
    private Map<String, List<String>> files;

    private static final class Uses {
        final Set<String> classes = new HashSet<>();
        final List<String> supertypes = new ArrayList<>();
        final Set<String> files = new HashSet<>();
        /** It may run classes that it does not name. */
        boolean isReflective;
        /** The methods of test code by name, where a constructor has its class's name. It is null in main code. */
        Map<String, Mentions> methods;
    }

    private static final class Mentions {
        /** The names of the methods that it calls, the classes that it constructs and the files that it names. */
        final Set<String> names = new HashSet<>();
        Role role = Role.HELPER;
    }

    /** Tells who calls a method of test code. Overloads share one role, the last in this order that any has. */
    private enum Role { HELPER, OPEN, TEST, HOOK }

    @Override
    public Map<String, Uses> run(Channel channel) throws IOException {
        Map<String, Uses> all = new HashMap<>();
        for (String folder : mainFolders) {
            read(folder, false, all);
        }
        for (String folder : testFolders) {
            read(folder, true, all);
        }
        all.values().forEach(uses -> uses.classes.retainAll(all.keySet()));
        return all;
    }

    private void read(String folder, boolean isTestCode, Map<String, Uses> all) throws IOException {
        try (Stream<Path> paths = Files.walk(Paths.get(folder))) {
            for (Path file : paths.filter(path -> path.toString().endsWith(".class")).toArray(Path[]::new)) {
                try {
                    ClassReader reader = new ClassReader(Files.readAllBytes(file));
                    Uses uses = all.computeIfAbsent(dotted(reader.getClassName()), name -> new Uses());
                    ClassNode type = read(reader, uses);
                    if (isTestCode) {
                        readMethods(type, uses);
                    }
                } catch (RuntimeException notAClass) {
                    // It is broken, or newer than we can read, and might use anything.
                    String path = Paths.get(folder).relativize(file).toString().replace('\\', '/');
                    Uses unknown = new Uses();
                    unknown.isReflective = true;
                    unknown.methods = isTestCode ? new HashMap<>() : null;
                    all.put(dotted(path.replaceFirst("\\.class$", "")), unknown);
                }
            }
        }
    }

    private ClassNode read(ClassReader reader, Uses uses) {
        ClassNode type = new ClassNode();
        reader.accept(new ClassRemapper(type, new Remapper(Opcodes.ASM9) {
            @Override
            public String map(String name) {
                if (uses.classes.add(dotted(name).intern())) {
                    uses.isReflective |= FINDERS.matcher(name).matches();
                }
                return name;
            }

            @Override
            public String mapMethodName(String owner, String name, String descriptor) {
                uses.isReflective |= name.equals("loadClass") || name.equals("forName") && owner.endsWith("/Class");
                return name;
            }

            @Override
            public Object mapValue(Object value) {
                if (value instanceof String) {
                    uses.classes.add((String) value);
                    addFiles((String) value, uses.files);
                }
                return super.mapValue(value);
            }
        }), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        Stream.concat(Stream.of(type.superName), type.interfaces.stream()).filter(name -> name != null)
                .forEach(name -> uses.supertypes.add(dotted(name)));
        return type;
    }

    private void readMethods(ClassNode type, Uses uses) {
        if (uses.methods == null) {
            uses.methods = new HashMap<>();
        }
        for (MethodNode method : type.methods) {
            // A local class runs on behalf of whoever constructs it.
            String own = nameOf(type.name, type.outerClass == null ? method.name : "<init>");
            Mentions mentions = uses.methods.computeIfAbsent(own, name -> new Mentions());
            mentions.role = Collections.max(Arrays.asList(mentions.role, roleOf(method)));
            // ASM sizes its table of parameter annotations by the descriptor.
            MethodNode copy = new MethodNode(method.access, method.name, method.desc, null, null);
            method.accept(new MethodRemapper(copy, new Remapper(Opcodes.ASM9) {
                @Override
                public String mapMethodName(String owner, String name, String descriptor) {
                    mentions.names.add(nameOf(owner, name));
                    return name;
                }

                @Override
                public Object mapValue(Object value) {
                    if (value instanceof String) {
                        // Annotations name the methods that give arguments, perhaps as Class#method.
                        String text = (String) value;
                        mentions.names.add(text.substring(text.indexOf('#') + 1));
                        addFiles(text, mentions.names);
                    }
                    return super.mapValue(value);
                }
            }));
            mentions.names.removeIf(name -> !files.containsKey(name) && !name.matches("[\\p{L}\\p{N}_$.]{1,300}"));
        }
    }

    private void addFiles(String text, Set<String> named) {
        files.forEach((path, words) -> {
            if (words.stream().anyMatch(text::contains)) {
                named.add(path);
            }
        });
    }

    private static Role roleOf(MethodNode method) {
        if (isAnnotated(method, ".*(Test|TestFactory|TestTemplate);")
                || method.name.startsWith("test") && method.desc.equals("()V")) {
            return Role.TEST;
        }
        if (isAnnotated(method, ".*/(Before\\w*|Parameters|Rule|ClassRule);")
                || method.name.equals("<clinit>") || method.name.equals("setUp")) {
            return Role.HOOK;
        }
        boolean isHidden = (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) != 0;
        return isHidden && method.visibleAnnotations == null ? Role.HELPER : Role.OPEN;
    }

    private static boolean isAnnotated(MethodNode method, String pattern) {
        return method.visibleAnnotations != null
                && method.visibleAnnotations.stream().anyMatch(annotation -> annotation.desc.matches(pattern));
    }

    private static String nameOf(String owner, String method) {
        return method.equals("<init>") ? dotted(owner) : method;
    }

    private static String dotted(String name) {
        return name.replace('/', '.');
    }
}
