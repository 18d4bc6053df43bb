package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import dev.ginrs.worker.runtime.ClassStore;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * What the main classes of all modules do that a rewrite of one file has to reckon with. Names are binary ones. The
 * engine reads the fields that are not transient, as {@code source::facts::Elsewhere}.
 */
public final class ProjectSummary {
    /** The folders belong to a snapshot and never change, so each list of them is read once. */
    private static final Map<List<String>, ProjectSummary> READ = new ConcurrentHashMap<>();
    private static final ClassStore NO_CLASSES = new ClassStore(Collections.emptyList(), Collections.emptyList());
    private static final Pattern GIVES_MEMBER = Pattern.compile(".*\\)\\[?Ljava/lang/reflect/(Method|Field);");

    private final List<Lookup> lookups = new ArrayList<>();
    private final boolean usesLibraries;
    private boolean inspectsClasses;
    private boolean setsDefaults;

    private final transient Map<String, ClassSummary> classes = new HashMap<>();
    /** The classes that are called, extended or used as annotations. */
    private final transient Set<String> used = new HashSet<>();
    private final transient Set<String> reflectionTools = new HashSet<>();
    private final transient Map<String, Set<String>> comparedByIdentity;

    private ProjectSummary(List<String> folders) {
        ComparedValues compared = new ComparedValues();
        folders.stream().flatMap(folder -> Catalogue.files(folder).stream())
                .filter(file -> file.toString().endsWith(".class")).forEach(file -> read(file, compared));
        if (reflectionTools.stream().anyMatch(this::isLibrary)) {
            assumeAnyLookup();
        }
        usesLibraries = used.stream().anyMatch(this::isLibrary);
        comparedByIdentity = compared.makers();
    }

    public static ProjectSummary of(List<String> folders) {
        return READ.computeIfAbsent(folders, ProjectSummary::new);
    }

    public boolean isLibrary(String name) {
        return !name.startsWith("java.") && !classes.containsKey(name);
    }

    /** Whether a class is the project's, and its initialiser or that of a supertype in the project reaches out. */
    public boolean initialiserReachesOut(String name) {
        return ancestry(name).stream().map(classes::get).anyMatch(summary -> summary != null && summary.reachesOut);
    }

    public boolean isPlainBuffer(String name) {
        return classes.containsKey(name) && classes.get(name).isPlainBuffer;
    }

    /** The names of a class's methods whose strings or boxes may be compared by identity. */
    public Set<String> comparedByIdentity(String name) {
        return comparedByIdentity.getOrDefault(name, Collections.emptySet());
    }

    /**
     * For each type from outside the project, which of a collection's methods its subtypes in the project define. It
     * takes a way to list such a type with its supertypes.
     */
    public Map<String, Set<String>> overridden(Function<String, List<String>> withSupertypes) {
        Map<String, Set<String>> overridden = new HashMap<>();
        for (String name : classes.keySet()) {
            Set<String> ancestors = ancestry(name);
            Set<String> methods = ancestors.stream().filter(classes::containsKey)
                    .flatMap(type -> classes.get(type).collectionMethods.stream()).collect(Collectors.toSet());
            ancestors.stream().filter(type -> !methods.isEmpty() && !classes.containsKey(type))
                    .flatMap(type -> withSupertypes.apply(type).stream())
                    .forEach(type -> overridden.computeIfAbsent(type, absent -> new HashSet<>()).addAll(methods));
        }
        return overridden;
    }

    /** A class and its supertypes, as far as the first on each way that is not the project's. */
    private Set<String> ancestry(String name) {
        Set<String> found = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>();
        for (String next = name; next != null; next = pending.poll()) {
            if (found.add(next) && classes.containsKey(next)) {
                pending.addAll(classes.get(next).parents);
            }
        }
        return found;
    }

    /** Each class is a program of its own here, so that only one is in memory at a time. */
    private void read(Path file, ComparedValues compared) {
        try {
            byte[] bytes = Lookups.read(file);
            String internalName = new ClassReader(bytes).getClassName();
            String name = internalName.replace('/', '.');
            Program alone = new Program(Collections.singletonMap(name, bytes), NO_CLASSES);
            ClassNode type = alone.find(internalName);
            classes.put(name, new ClassSummary(alone, type));
            used.addAll(classes.get(name).parents);
            noteAnnotations(type.visibleAnnotations);
            for (Body body : alone.bodies(type)) {
                compared.read(body);
                noteAnnotations(body.method.visibleAnnotations);
                body.values().filter(value -> value.call() != null).forEach(this::noteCall);
            }
        } catch (RuntimeException e) {
            // A class that cannot be read may do anything.
            assumeAnyLookup();
            inspectsClasses = true;
            setsDefaults = true;
        }
    }

    private void noteAnnotations(List<AnnotationNode> annotations) {
        if (annotations != null) {
            annotations.forEach(annotation -> used.add(Type.getType(annotation.desc).getClassName()));
        }
    }

    private void noteCall(Value invocation) {
        MethodInsnNode call = invocation.call();
        if (asksForClass(invocation) && !invocation.body.isNamed("equals")) {
            inspectsClasses |= mayBeAnyClass(invocation);
        }
        if (call.owner.startsWith("java/")) {
            setsDefaults |= Instructions.refersTo(call, Trait.SETS_DEFAULT);
            boolean isMethod = Instructions.refersTo(call, Trait.FINDS_METHOD);
            if (isMethod || Instructions.refersTo(call, Trait.FINDS_FIELD)) {
                lookups.add(lookup(isMethod, invocation));
            }
        } else if (!call.owner.startsWith("[")) {
            String owner = call.owner.replace('/', '.');
            used.add(owner);
            if (Trait.REFLECTION_TOOL.includesClass(owner) || GIVES_MEMBER.matcher(call.desc).matches()) {
                reflectionTools.add(owner);
            }
        }
    }

    private static boolean asksForClass(Value value) {
        return value.names().endsWith(".getClass()Ljava/lang/Class;");
    }

    /** javac tests for null with a {@code getClass} whose result it drops. */
    private static boolean mayBeAnyClass(Value getClass) {
        ClassNode type = getClass.body.owner;
        boolean isOwn = (type.access & Opcodes.ACC_INTERFACE) == 0
                && getClass.operand(0).stream().allMatch(object -> object.type().equals("L" + type.name + ";"));
        return getClass.is(Opcodes.INVOKEDYNAMIC) || !isOwn && getClass.insn.getNext().getOpcode() != Opcodes.POP;
    }

    private static Lookup lookup(boolean isMethod, Value invocation) {
        // The operands of a method reference are not known.
        if (invocation.is(Opcodes.INVOKEDYNAMIC)) {
            return new Lookup(isMethod, null, null);
        }
        return new Lookup(isMethod, agreed(Lookups.operandOfType(invocation, Class.class), ProjectSummary::className),
                agreed(Lookups.operandOfType(invocation, String.class), Value::literal));
    }

    /** What all the values have in common, or null. */
    private static String agreed(List<Value> values, Function<Value, String> property) {
        boolean agree = values != null && values.stream().map(property).distinct().count() == 1;
        return agree ? property.apply(values.get(0)) : null;
    }

    /** The class that a {@code Class} stands for, or a supertype of it. Null if none is known. */
    private static String className(Value type) {
        if (type.constant() instanceof Type) {
            return ((Type) type.constant()).getClassName();
        }
        String descriptor = asksForClass(type) ? agreed(type.operand(0), Value::type) : null;
        return descriptor == null || descriptor.isEmpty() ? null : Type.getType(descriptor).getClassName();
    }

    private void assumeAnyLookup() {
        lookups.add(new Lookup(true, null, null));
        lookups.add(new Lookup(false, null, null));
    }

    /** A use of reflection that can reach private members. Null stands for any class or any name. */
    private static final class Lookup {
        final boolean isMethod;
        final String owner;
        final String name;

        Lookup(boolean isMethod, String owner, String name) {
            this.isMethod = isMethod;
            this.owner = owner;
            this.name = name;
        }
    }

    private static final class ClassSummary {
        final List<String> parents;
        final Set<String> collectionMethods;
        /** Its static initialiser uses something other than the class itself and self-contained methods. */
        final boolean reachesOut;
        final boolean isPlainBuffer;

        ClassSummary(Program alone, ClassNode type) {
            parents = Stream.concat(Stream.of(type.superName), type.interfaces.stream()).filter(Objects::nonNull)
                    .map(name -> name.replace('/', '.')).collect(Collectors.toList());
            collectionMethods = type.methods.stream().map(method -> method.name)
                    .filter(Trait.COLLECTION_CONTRACT::includesName).collect(Collectors.toSet());
            isPlainBuffer = Buffers.isPlain(alone, type);
            Body initialiser = alone.initialiser(type.name);
            reachesOut = initialiser != null && initialiser.reachableValues().anyMatch(ClassSummary::leavesClass);
        }

        private static boolean leavesClass(Value value) {
            String own = value.body.owner.name;
            if (value.insn instanceof FieldInsnNode) {
                return !value.field().owner.equals(own) && !value.field().owner.startsWith("java/");
            }
            return value.call() != null && !value.call().owner.equals(own)
                    && !Instructions.refersTo(value.insn, Trait.SELF_CONTAINED);
        }
    }
}
