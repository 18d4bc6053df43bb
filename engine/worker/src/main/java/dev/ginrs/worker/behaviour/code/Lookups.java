package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import dev.ginrs.worker.runtime.ClassStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The places where the project's classes, tests and resources may name a member for reflection. */
final class Lookups {
    private static final String ANY = ".*";
    private static final Pattern MAY_LOOK = Pattern.compile("getDeclared|forName|loadClass|MethodHandles|Reflect"
            + "|Whitebox|(Method|Field|Constructor)Util");
    private static final int MOST_STEPS = 4;

    private final List<Path> files = new ArrayList<>();
    private final Program program;

    Lookups(ClassStore store, boolean readsTests) {
        program = new Program(Collections.emptyMap(), store);
        Stream.concat(store.mainFolders().stream(), store.testFolders().stream().filter(folder -> readsTests))
                .map(Catalogue::files).forEach(files::addAll);
    }

    /** The method or resource that may find a member of a class, or with {@code FINDS_CLASS} the class of that name. */
    Optional<String> finder(Trait kind, String owner, String name) {
        Pattern word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])");
        // A sentence may hold the word by chance. A reference to a member has no spaces.
        Predicate<Object> names = text -> text instanceof String && !((String) text).contains(" ")
                && word.matcher((String) text).find();
        for (Path file : files) {
            byte[] bytes = read(file);
            String text = new String(bytes, StandardCharsets.UTF_8);
            if (!file.toString().endsWith(".class")) {
                if (text.contains(name) && word.matcher(text).find()) {
                    return Optional.of("a reader of " + file.getFileName());
                }
            } else if (text.contains(name) && kind != Trait.FINDS_CONSTRUCTOR || MAY_LOOK.matcher(text).find()) {
                // Callers are known only for the program's own copy of a class.
                ClassNode parsed = Program.parse(bytes);
                ClassNode type = Arrays.equals(program.bytes(parsed.name), bytes) ? program.find(parsed.name) : parsed;
                for (MethodNode method : type.methods) {
                    Body body = program.body(type, method);
                    if (annotationValues(method.visibleAnnotations).anyMatch(names) || body.values().anyMatch(value ->
                            names.test(value.literal()) || mayFind(value, kind, owner, name))) {
                        return Optional.of(body.toString());
                    }
                }
                if (Stream.concat(annotationValues(type.visibleAnnotations), type.fields.stream()
                        .flatMap(field -> annotationValues(field.visibleAnnotations))).anyMatch(names)) {
                    return Optional.of("an annotation in " + type.name.replace('/', '.'));
                }
            }
        }
        return Optional.empty();
    }

    /**
     * The method that lists a class's fields or methods and takes them all. One that asks for modifiers or annotations
     * is taken to skip a plain private member.
     */
    Optional<String> lister(String members, String owner) {
        String lists = "java/lang/Class.getDeclared" + members + "()";
        return Catalogue.of(program.store).mentioning("getDeclared" + members).stream().map(program::find)
                .map(program::bodies).filter(bodies -> bodies.stream().flatMap(Body::instructions)
                        .noneMatch(insn -> Instructions.calls(insn, Trait.SELECTS_MEMBERS)))
                .flatMap(List::stream).flatMap(Body::values)
                .filter(call -> call.calls(lists))
                .filter(call -> call.operand(0).stream().anyMatch(type -> comesFrom(type, owner, MOST_STEPS)))
                .map(call -> call.body.toString()).findFirst();
    }

    /** Whether the project gives the class itself, or an object that may be one of its instances. */
    private boolean comesFrom(Value value, String owner, int steps) {
        if (value.is(Opcodes.LDC)) {
            return mayBe(value, owner, 0);
        }
        boolean asksObject = value.names().contains(".getClass()");
        return program.lineage(owner).stream().anyMatch(type -> value.type().equals("L" + type.name + ";"))
                || steps > 0 && (asksObject ? value.operand(0) : value.sources()).stream()
                        .anyMatch(source -> comesFrom(source, owner, steps - 1));
    }

    static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<Object> annotationValues(Object value) {
        if (value instanceof List) {
            return ((List<?>) value).stream().flatMap(Lookups::annotationValues);
        }
        return value instanceof AnnotationNode ? annotationValues(((AnnotationNode) value).values) : Stream.of(value);
    }

    private static boolean mayFind(Value value, Trait kind, String owner, String name) {
        if (!Instructions.refersTo(value.insn, kind)) {
            return false;
        }
        List<Value> classes = kind == Trait.FINDS_CLASS ? null : operandOfType(value, Class.class);
        List<Value> names = operandOfType(value, String.class);
        return (classes == null || classes.stream().anyMatch(type -> mayBe(type, owner, MOST_STEPS)))
                && (names == null || name.matches(pattern(names, 8)));
    }

    /** What may have made a call's first operand of a type. Null if it has no such operand. */
    static List<Value> operandOfType(Value call, Class<?> type) {
        return call.operands().stream().filter(use -> use.type().equals(Type.getDescriptor(type))).findFirst()
                .map(Use::values).orElse(null);
    }

    /** A parameter may be only what the project passes for it, if it passes anything. */
    private static boolean mayBe(Value type, String owner, int steps) {
        if (type.parameter() < 0 || steps == 0) {
            return type.constant() == null || type.constant().equals(Type.getObjectType(owner));
        }
        List<Value> calls = type.body.program.callers(type.body);
        return calls.isEmpty() || calls.stream().anyMatch(call -> call.insn instanceof InvokeDynamicInsnNode)
                || type.sources().stream().anyMatch(source -> mayBe(source, owner, steps - 1));
    }

    /** Matches every string that the values may be. */
    private static String pattern(List<Value> values, int depth) {
        return values.isEmpty() || depth == 0 ? ANY
                : values.stream().map(value -> pattern(value, depth - 1)).collect(Collectors.joining("|", "(?:", ")"));
    }

    private static String pattern(Value value, int depth) {
        if (value.literal() != null) {
            return Pattern.quote(value.literal());
        } else if (value.calls("makeConcatWithConstants")) {
            String recipe = (String) ((InvokeDynamicInsnNode) value.insn).bsmArgs[0];
            return Arrays.stream(recipe.split("[\u0001\u0002]", -1)).map(Pattern::quote)
                    .collect(Collectors.joining(ANY));
        } else if (value.is(Opcodes.NEW)) {
            // An empty builder that nothing but this chain of calls fills.
            List<Use> uses = value.uses();
            return uses.size() == 2 && uses.get(0).names().endsWith("<init>()V") ? "" : ANY;
        } else if (!value.calls(Trait.CONCATENATES) || value.uses().size() > 1) {
            return ANY;
        }
        return pattern(value.operand(0), depth) + (value.operand(1).isEmpty() ? "" : pattern(value.operand(1), depth));
    }
}
