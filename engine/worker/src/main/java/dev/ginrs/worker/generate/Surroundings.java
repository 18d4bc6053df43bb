package dev.ginrs.worker.generate;

import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Hierarchy;
import dev.ginrs.worker.inputs.Visibility;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The methods of other classes that lead to the class under test, or parse what it takes. An inner part of a library
 * often needs a state that only the rest of the library can set up.
 */
final class Surroundings {
    private static final int MOST_CLASSES = 1000;
    private static final int MOST_CALLERS_SEEN = 600;
    private static final int MOST_PLAIN_CALLERS = 10;
    private static final int MOST_NEAR_CALLERS = 4;
    private static final int MOST_PARSERS = 4;

    private final List<String> nest;
    private final ClassLoader loader;
    private final Hierarchy hierarchy;
    private final Visibility visibility;
    private final List<Declaration> declarations = new ArrayList<>();
    /** The keys are a name with a descriptor, and then the class that the call names. */
    private final Map<String, Map<String, List<Declaration>>> callers = new HashMap<>();

    private static final class Declaration {
        final String owner;
        final MethodNode code;

        Declaration(String owner, MethodNode code) {
            this.owner = owner;
            this.code = code;
        }
    }

    /** In a large module, it reads the classes whose names begin most like that of the class under test. */
    Surroundings(List<String> nest, List<String> classes, ClassFiles files, ClassLoader loader, Hierarchy hierarchy) {
        this.nest = nest;
        this.loader = loader;
        this.hierarchy = hierarchy;
        visibility = new Visibility(nest.get(0));
        classes.stream().sorted().sorted(Comparator.comparing(name -> -sharedLength(name, nest.get(0))))
                .limit(MOST_CLASSES).forEach(name -> files.node(name).methods.forEach(code -> read(name, code)));
    }

    /** Gives the nearest public callers that take only the JDK's types, and a few that are nearer still. */
    Stream<Method> callers() {
        List<Declaration> found = declarations.stream().filter(each -> nest.contains(each.owner))
                .collect(Collectors.toList());
        Set<Declaration> known = new HashSet<>(found);
        int own = found.size();
        for (int at = 0; at < found.size() && found.size() < own + MOST_CALLERS_SEEN; at++) {
            Declaration callee = found.get(at);
            callers.getOrDefault(callee.code.name + callee.code.desc, Collections.emptyMap()).forEach((named, all) -> {
                if (isSubtype(named, callee.owner) || isSubtype(callee.owner, named)) {
                    all.stream().filter(known::add).forEach(found::add);
                }
            });
        }
        List<Method> methods = visible(found.stream().skip(own)).collect(Collectors.toList());
        Stream<Method> plain = methods.stream().filter(Surroundings::isPlain)
                .sorted(Comparator.comparing(method -> !takesText(method))).limit(MOST_PLAIN_CALLERS);
        return Stream.concat(plain, methods.stream().limit(MOST_NEAR_CALLERS)).distinct();
    }

    /** Gives methods of other types that make one of this type from text, the static ones first. */
    Stream<Method> parsers(Class<?> type) {
        Set<String> kinds = new HashSet<>(hierarchy.subtypes(type.getName()));
        kinds.add(type.getName());
        return visible(declarations.stream().filter(each -> !kinds.contains(each.owner)
                && kinds.contains(Type.getReturnType(each.code.desc).getClassName())))
                .filter(method -> isPlain(method) && takesText(method))
                .sorted(Comparator.comparing((Method it) -> !Classes.isStatic(it))
                        .thenComparing(Method::getParameterCount))
                .limit(MOST_PARSERS);
    }

    private void read(String owner, MethodNode code) {
        Declaration caller = new Declaration(owner, code);
        declarations.add(caller);
        for (AbstractInsnNode instruction : code.instructions) {
            if (instruction instanceof MethodInsnNode) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                note(caller, call.owner, call.name + call.desc);
            } else if (instruction instanceof InvokeDynamicInsnNode) {
                Stream.of(((InvokeDynamicInsnNode) instruction).bsmArgs).filter(Handle.class::isInstance)
                        .map(Handle.class::cast)
                        .forEach(it -> note(caller, it.getOwner(), it.getName() + it.getDesc()));
            }
        }
    }

    private void note(Declaration caller, String owner, String method) {
        if (!owner.startsWith("java/")) {
            callers.computeIfAbsent(method, key -> new HashMap<>())
                    .computeIfAbsent(owner.replace('/', '.'), key -> new ArrayList<>()).add(caller);
        }
    }

    private Stream<Method> visible(Stream<Declaration> some) {
        return some.map(this::find).filter(Objects::nonNull).filter(visibility::sees)
                .filter(method -> !method.isSynthetic() && !method.getName().matches("finalize|main"));
    }

    /** Gives null for a constructor or an initialiser. */
    private Method find(Declaration declaration) {
        try {
            return Stream.of(Classes.named(declaration.owner, loader).getDeclaredMethods())
                    .filter(method -> method.getName().equals(declaration.code.name)
                            && Type.getMethodDescriptor(method).equals(declaration.code.desc)).findAny().orElse(null);
        } catch (ClassNotFoundException | LinkageError optionalLibraryIsAbsent) {
            return null;
        }
    }

    private boolean isSubtype(String one, String other) {
        return one.equals(other) || hierarchy.subtypes(other).contains(one);
    }

    private static boolean isPlain(Method method) {
        return Modifier.isPublic(method.getModifiers()) && Stream.of(method.getParameterTypes())
                .allMatch(type -> type.isPrimitive() || type.getName().matches("java\\.(lang|util)\\.\\w+"));
    }

    private static boolean takesText(Method method) {
        return Stream.of(method.getParameterTypes()).anyMatch(it -> it == String.class || it == CharSequence.class);
    }

    private static int sharedLength(String one, String other) {
        int length = Math.min(one.length(), other.length());
        return IntStream.range(0, length).filter(at -> one.charAt(at) != other.charAt(at)).findFirst().orElse(length);
    }
}
