package dev.ginrs.worker.facts;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** What the main classes of all modules do that a change to one file has to reckon with. */
final class Program {
    /** By folders, which belong to a snapshot and never change. */
    private static final Map<List<String>, Program> READ = new ConcurrentHashMap<>();
    private static final Pattern OF_COLLECTIONS = Pattern.compile("contains(Key|Value)?|entrySet|forEach|get|indexOf"
            + "|isEmpty|iterator|keySet|removeAll|retainAll|size|spliterator|stream|toArray");

    private final Map<String, Summary> classes = new HashMap<>();
    private final Reflection reflection = new Reflection();
    /** The classes that are called, extended or used as annotations. */
    private final Set<String> used = new HashSet<>();
    private final Set<String> tools = new HashSet<>();
    private final Map<String, Set<String>> comparedByIdentity;
    private final boolean usesLibraries;
    private boolean setsDefaults;

    private Program(List<String> folders) {
        Identity identity = new Identity();
        for (String folder : folders) {
            for (Path file : classFiles(Paths.get(folder))) {
                try {
                    ClassNode type = new ClassNode();
                    new ClassReader(Files.readAllBytes(file))
                            .accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                    read(type, identity);
                } catch (IOException | AnalyzerException | RuntimeException e) {
                    // A class that cannot be read may do anything.
                    reflection.assumeAnyLookup();
                    reflection.inspectsClasses = true;
                    setsDefaults = true;
                }
            }
        }
        if (tools.stream().anyMatch(this::isLibrary)) {
            reflection.assumeAnyLookup();
        }
        usesLibraries = used.stream().anyMatch(this::isLibrary);
        comparedByIdentity = identity.makers();
    }

    static Program in(List<String> folders) {
        return READ.computeIfAbsent(folders, Program::new);
    }

    private static List<Path> classFiles(Path folder) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.walk(folder) : Stream.empty()) {
            return files.filter(file -> file.toString().endsWith(".class")).collect(Collectors.toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void read(ClassNode type, Identity identity) throws AnalyzerException {
        Summary summary = new Summary(type);
        classes.put(dotted(type.name), summary);
        used.addAll(summary.parents);
        noteAll(type.visibleAnnotations);
        for (MethodNode method : type.methods) {
            Operands operands = new Operands(type.name, method);
            reflection.read(type, method, operands);
            identity.read(type.name, method, operands);
            noteAll(method.visibleAnnotations);
            method.instructions.forEach(instruction -> callsOf(instruction).forEach(this::note));
        }
    }

    private void noteAll(List<AnnotationNode> annotations) {
        if (annotations != null) {
            annotations.forEach(annotation -> used.add(Type.getType(annotation.desc).getClassName()));
        }
    }

    private void note(MethodInsnNode call) {
        setsDefaults |= call.name.equals("setDefault") && call.owner.startsWith("java/util/");
        if (!call.owner.startsWith("java/") && !call.owner.startsWith("[")) {
            used.add(dotted(call.owner));
            if (Reflection.isTool(call)) {
                tools.add(dotted(call.owner));
            }
        }
    }

    /** The call that an instruction is, or those that its lambda or method reference stands for. */
    static List<MethodInsnNode> callsOf(AbstractInsnNode instruction) {
        if (instruction instanceof InvokeDynamicInsnNode) {
            return Stream.of(((InvokeDynamicInsnNode) instruction).bsmArgs).filter(Handle.class::isInstance)
                    .map(Handle.class::cast).filter(handle -> handle.getTag() >= Opcodes.H_INVOKEVIRTUAL)
                    .map(it -> new MethodInsnNode(Opcodes.INVOKEVIRTUAL, it.getOwner(), it.getName(), it.getDesc()))
                    .collect(Collectors.toList());
        }
        return instruction instanceof MethodInsnNode
                ? Collections.singletonList((MethodInsnNode) instruction) : Collections.emptyList();
    }

    static String dotted(String internalName) {
        return internalName.replace('/', '.');
    }

    boolean isLibrary(String name) {
        return !name.startsWith("java.") && !classes.containsKey(name);
    }

    /** Whether a class is the project's, and its initialiser or that of a supertype in the project reaches out. */
    boolean initialiserReachesOut(String name) {
        return ancestry(name).stream().map(classes::get).anyMatch(summary -> summary != null && summary.reachesOut);
    }

    /** A class and its supertypes, as far as the first on each way that is not the project's. */
    private Set<String> ancestry(String name) {
        Set<String> found = new LinkedHashSet<>();
        Deque<String> pending = new ArrayDeque<>();
        for (String next = name; next != null; next = pending.poll()) {
            if (found.add(next) && classes.containsKey(next)) {
                pending.addAll(classes.get(next).parents);
            }
        }
        return found;
    }

    /** The names of a class's methods whose strings or boxes may be compared by identity. */
    Set<String> comparedByIdentity(String name) {
        return comparedByIdentity.getOrDefault(name, Collections.emptySet());
    }

    /** Takes a way to list a class from outside the project with its supertypes. */
    Facts.Elsewhere describe(Function<String, List<String>> outside) {
        Facts.Elsewhere facts = new Facts.Elsewhere();
        facts.lookups = reflection.lookups;
        facts.inspectsClasses = reflection.inspectsClasses;
        facts.setsDefaults = setsDefaults;
        facts.usesLibraries = usesLibraries;
        for (String name : classes.keySet()) {
            Map<Boolean, List<String>> ancestors =
                    ancestry(name).stream().collect(Collectors.partitioningBy(classes::containsKey));
            Set<String> methods = ancestors.get(true).stream().flatMap(type -> classes.get(type).methods.stream())
                    .collect(Collectors.toSet());
            if (!methods.isEmpty()) {
                ancestors.get(false).stream().flatMap(type -> outside.apply(type).stream()).forEach(
                        type -> facts.overridden.computeIfAbsent(type, absent -> new HashSet<>()).addAll(methods));
            }
        }
        return facts;
    }

    private static final class Summary {
        private final List<String> parents = new ArrayList<>();
        /** Those that it declares under the names of a collection's methods. */
        private final Set<String> methods;
        private final boolean reachesOut;

        Summary(ClassNode type) {
            Stream.concat(Stream.of(type.superName), type.interfaces.stream()).filter(name -> name != null)
                    .forEach(name -> parents.add(dotted(name)));
            methods = type.methods.stream().map(method -> method.name)
                    .filter(name -> OF_COLLECTIONS.matcher(name).matches()).collect(Collectors.toSet());
            reachesOut = Initialisation.reachesOut(type);
        }
    }
}
