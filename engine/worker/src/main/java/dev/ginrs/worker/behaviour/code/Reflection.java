package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds changes that only reflection can notice. Each reason completes "it ..." or "the edit ...". */
public final class Reflection {
    private static final Pattern SERIAL = Pattern.compile("(read|write)(Object(NoData)?|Resolve|Replace)"
            + "|serial(VersionUID|PersistentFields)");

    private final Program original;
    private final Program variant;
    private boolean readsTests = true;
    private Lookups lookups;

    public Reflection(Program original, Program variant) {
        this.original = original;
        this.variant = variant;
    }

    /** Leaves it to a run of the tests to show what they miss. */
    Reflection withoutTests() {
        readsTests = false;
        return this;
    }

    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        for (ClassNode before : original.changedClasses()) {
            if (!Program.isLocal(before.name)) {
                compare(before, variant.overlays(before.name) ? variant.find(before.name) : new ClassNode(), problems);
            }
        }
        List<String> kept = localClasses(variant).map(Reflection::footprint).collect(Collectors.toList());
        Map<String, List<ClassNode>> distinctive = localClasses(original).filter(type -> !footprint(type).isEmpty())
                .collect(Collectors.groupingBy(Reflection::footprint, TreeMap::new, Collectors.toList()));
        distinctive.forEach((footprint, types) -> {
            if (Collections.frequency(kept, footprint) < types.size() && types.stream().filter(type ->
                    isHandedOut(original, type)).count() > handedOut(footprint)) {
                problems.add("loses the generic type or the annotations of an anonymous class in "
                        + types.get(0).outerClass.replace('/', '.') + ", which reflection can read");
            }
        });
        problems.removeIf(Objects::isNull);
        return problems;
    }

    private void compare(ClassNode before, ClassNode after, List<String> problems) {
        if (after.name == null) {
            String name = before.name.replace('/', '.');
            problems.add(removed(Trait.FINDS_CLASS, before, name, before.visibleAnnotations));
        }
        Program.fieldsOnlyIn(before, after).forEach(field ->
                problems.add(removed(Trait.FINDS_FIELD, before, field.name, field.visibleAnnotations)));
        for (Body body : original.bodies(before)) {
            MethodNode method = body.method;
            Body now = after.name == null ? null : variant.counterpart(body);
            if (now == null && !body.isGenerated() && !method.name.equals("<clinit>") && !isInherited(body)) {
                Trait kind = method.name.equals("<init>") ? Trait.FINDS_CONSTRUCTOR : Trait.FINDS_METHOD;
                problems.add(removed(kind, before, method.name, method.visibleAnnotations));
            } else if (now != null && !body.is(Opcodes.ACC_PRIVATE) && !names(method).equals(names(now.method))) {
                problems.add("renames a parameter of " + body + ", whose name reflection can read");
            }
        }
        if (after.name != null) {
            Program.fieldsOnlyIn(after, before).forEach(field -> problems.add(added("Fields", before, field.name)));
            variant.bodies(after).stream().filter(body -> !body.isGenerated() && !body.method.name.startsWith("<"))
                    .filter(body -> original.counterpart(body) == null)
                    .forEach(body -> problems.add(added("Methods", before, body.method.name)));
        }
    }

    /** A lookup by name still finds the method that it overrode. */
    private boolean isInherited(Body body) {
        return body.is(Opcodes.ACC_PUBLIC) && !body.isNamed("<init>") && body.method.visibleAnnotations == null
                && (body.method.name.matches("toString|equals|hashCode") || original.lineage(body.owner.name).stream()
                        .skip(1).map(type -> variant.declared(type.name, body.method.name, body.method.desc))
                        .anyMatch(Objects::nonNull));
    }

    private String added(String members, ClassNode owner, String name) {
        return lookups().lister(members, owner.name)
                .map(lister -> "adds " + Instructions.display(owner.name, name) + ", which " + lister + " may list")
                .orElse(null);
    }

    private Lookups lookups() {
        lookups = lookups != null ? lookups : new Lookups(original.store, readsTests);
        return lookups;
    }

    private String removed(Trait kind, ClassNode owner, String name, List<AnnotationNode> annotations) {
        String why;
        if (isForFrameworks(annotations) || isForFrameworks(owner.visibleAnnotations)) {
            why = "a framework may find by its annotations";
        } else if (SERIAL.matcher(name).matches()) {
            why = "serialisation finds by its name";
        } else {
            why = lookups().finder(kind, owner.name, name).map(it -> it + " may find by reflection").orElse(null);
        }
        return why == null ? null
                : "removes " + (kind == Trait.FINDS_CLASS ? name : Instructions.display(owner.name, name)) + ", which "
                        + why;
    }

    private static boolean isForFrameworks(List<AnnotationNode> annotations) {
        return annotations != null && annotations.stream()
                .anyMatch(annotation -> !annotation.desc.matches("Ljava/lang/.*|.*(Null|null|ThreadSafe|Immutable).*"));
    }

    private static List<String> names(MethodNode method) {
        return method.parameters == null ? Collections.emptyList()
                : method.parameters.stream().map(parameter -> parameter.name).collect(Collectors.toList());
    }

    /** What reflection reads from a local class, and cannot from a lambda. */
    private static String footprint(ClassNode type) {
        return Objects.toString(type.signature, "") + type.methods.stream()
                .filter(method -> isForFrameworks(method.visibleAnnotations)).map(method -> method.name)
                .collect(Collectors.joining());
    }

    private static Stream<ClassNode> localClasses(Program program) {
        return program.changedClasses().stream().filter(type -> Program.isLocal(type.name));
    }

    private long handedOut(String footprint) {
        return localClasses(variant).filter(type -> footprint(type).equals(footprint) && isHandedOut(variant, type))
                .count();
    }

    /** Whether an instance may come to code that does more than call it. The JDK's own code never asks for its type. */
    private static boolean isHandedOut(Program program, ClassNode type) {
        return program.changedBodies().flatMap(Body::values)
                .filter(value -> value.is(Opcodes.NEW) && value.type().equals("L" + type.name + ";"))
                .anyMatch(instance -> instance.reaches(Reflection::handsOut));
    }

    private static boolean handsOut(Use use) {
        MethodInsnNode call = use.call();
        if (call == null) {
            FieldNode field = use.isStore() ? use.declaredField() : null;
            int hidden = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
            return use.isStore() && (field == null || (field.access & hidden) == 0)
                    || use.is(Opcodes.AASTORE) || use.is(Opcodes.ARETURN)
                    && (!use.body.is(Opcodes.ACC_PRIVATE) || use.body.isGenerated());
        }
        boolean isJdk = call.owner.matches("java/(lang|util)/.*");
        if (use.index == 0 && call.getOpcode() != Opcodes.INVOKESTATIC) {
            // A library's superclass may read the type arguments in its constructor.
            return call.name.equals("getClass") || call.name.equals("<init>") && use.callee() == null
                    && !isJdk;
        }
        return use.callee() == null && (!isJdk || use.type().equals("Ljava/lang/Object;"));
    }
}
