package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.runtime.ClassStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The places where the project's classes, tests and resources may name a member for reflection. */
final class Lookups {
    private static final String ANY = ".*";
    private static final String LIBRARY = "|(?!java/)[^.]*(Reflect\\w*|Whitebox|%sUtils?)\\.\\w*(%s)";
    private static final Pattern CONCATENATION = Pattern.compile("java/lang/String(Builder\\.(append|toString)"
            + "|\\.concat)\\(");
    private static final Pattern MAY_LOOK = Pattern.compile("getDeclared|forName|loadClass|MethodHandles|Reflect"
            + "|Whitebox|(Method|Field|Constructor)Util");
    private static final Pattern SELECTS = Pattern.compile("java/lang/reflect/\\w+\\.(getModifiers|\\w*Annotation)");
    private static final int MOST_STEPS = 4;

    enum Kind {
        METHOD("java/lang/(Class\\.getDeclaredMethod|invoke/MethodHandles\\$Lookup\\.(find(Virtual|Static|Special)"
                + "|bind)\\()" + String.format(LIBRARY, "Method", "Method|invoke")),
        FIELD("java/lang/(Class\\.getDeclaredField|invoke/MethodHandles\\$Lookup\\.find\\w*([GS]etter|VarHandle))"
                + String.format(LIBRARY, "Field", "Field|State")),
        CONSTRUCTOR("java/lang/(Class\\.getDeclaredConstructor|invoke/MethodHandles\\$Lookup\\.findConstructor)"
                + String.format(LIBRARY, "Constructor", "Constructor|[iI]nstan")),
        CLASS("java/lang/(Class\\.(forName|getDeclaredClasses)|ClassLoader\\.loadClass)");

        private final Pattern calls;

        Kind(String calls) {
            this.calls = Pattern.compile(calls);
        }
    }

    private final List<Path> files = new ArrayList<>();
    private final Program program;

    Lookups(ClassStore store) {
        program = new Program(Collections.emptyMap(), store);
        Stream.concat(store.mainFolders().stream(), store.testFolders().stream()).map(Catalogue::files)
                .forEach(files::addAll);
    }

    /** The method or resource that may find a member of a class, or with {@code CLASS} the class of that name. */
    Optional<String> finder(Kind kind, String owner, String name) {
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
            } else if (text.contains(name) && kind != Kind.CONSTRUCTOR || MAY_LOOK.matcher(text).find()) {
                ClassNode type = Program.parse(bytes);
                for (MethodNode method : type.methods) {
                    Body body = new Body(program, type, method);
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
                        .noneMatch(insn -> Instructions.calls(insn, SELECTS)))
                .flatMap(List::stream).flatMap(Body::values)
                .filter(call -> Instructions.names(call.insn).startsWith(lists))
                .filter(call -> call.operand(0).stream().anyMatch(type -> comesFrom(type, owner, MOST_STEPS)))
                .map(call -> call.body.toString()).findFirst();
    }

    /** Whether the project gives the class itself, or an object that may be one of its instances. */
    private boolean comesFrom(Value value, String owner, int steps) {
        if (value.insn instanceof LdcInsnNode) {
            return mayBe(value, owner);
        }
        boolean asksObject = Instructions.names(value.insn).contains(".getClass()");
        return program.lineage(owner).stream().anyMatch(type -> value.type().equals("L" + type.name + ";"))
                || steps > 0 && (asksObject ? value.operand(0) : value.sources()).stream()
                        .anyMatch(source -> comesFrom(source, owner, steps - 1));
    }

    private static byte[] read(Path file) {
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

    private static boolean mayFind(Value value, Kind kind, String owner, String name) {
        MethodInsnNode call = Instructions.callOf(value.insn);
        if (call == null || !Instructions.calls(call, kind.calls)) {
            return false;
        }
        Map<String, List<Value>> operands = new HashMap<>();
        for (int i = 0; i < value.body.origins().count(value.insn); i++) {
            operands.putIfAbsent(new Use(value.body, value.insn, i).type(), value.operand(i));
        }
        List<Value> classes = kind == Kind.CLASS ? null : operands.get("Ljava/lang/Class;");
        List<Value> names = operands.get("Ljava/lang/String;");
        return (classes == null || classes.stream().anyMatch(type -> mayBe(type, owner)))
                && (names == null || name.matches(pattern(names, 8)));
    }

    private static boolean mayBe(Value type, String owner) {
        return !(type.insn instanceof LdcInsnNode) || ((LdcInsnNode) type.insn).cst.equals(Type.getObjectType(owner));
    }

    /** Matches every string that the values may be. */
    private static String pattern(List<Value> values, int depth) {
        return values.isEmpty() || depth == 0 ? ANY
                : values.stream().map(value -> pattern(value, depth - 1)).collect(Collectors.joining("|", "(?:", ")"));
    }

    private static String pattern(Value value, int depth) {
        if (value.literal() != null) {
            return Pattern.quote(value.literal());
        } else if (Instructions.names(value.insn).startsWith("makeConcatWithConstants")) {
            String recipe = (String) ((InvokeDynamicInsnNode) value.insn).bsmArgs[0];
            return Arrays.stream(recipe.split("[\u0001\u0002]", -1)).map(Pattern::quote)
                    .collect(Collectors.joining(ANY));
        } else if (value.insn.getOpcode() == Opcodes.NEW) {
            // An empty builder that nothing but this chain of calls fills.
            List<Use> uses = value.uses();
            return uses.size() == 2 && Instructions.names(uses.get(0).insn).endsWith("<init>()V") ? "" : ANY;
        } else if (!Instructions.calls(value.insn, CONCATENATION) || value.uses().size() > 1) {
            return ANY;
        }
        return pattern(value.operand(0), depth) + (value.operand(1).isEmpty() ? "" : pattern(value.operand(1), depth));
    }
}
