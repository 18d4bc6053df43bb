package dev.ginrs.worker.behaviour.code;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** The rules for what a variant declares and initialises. Each reason completes "the edit ...". */
final class Declarations {
    private static final Pattern IMMUTABLE = Pattern.compile("[ZBCSIJFD]|Ljava/(lang/(String|Boolean|Byte|Character"
            + "|Short|Integer|Long|Float|Double|Class|reflect/Type)|math/\\w+|time/\\w+|time/format/DateTimeFormatter"
            + "|util/(regex/Pattern|Locale|UUID)|nio/charset/Charset);");
    /** For these types a proof that they are only read is enough, whereas other classes change as they work. */
    private static final Pattern TABLE = Pattern.compile("\\[.*|Ljava/util/\\w*(Collection|List|Set|Map);");

    private final Program original;
    private final Program variant;
    private final boolean proved;

    Declarations(Program original, Program variant, boolean proved) {
        this.original = original;
        this.variant = variant;
        this.proved = proved;
    }

    static boolean isImmutable(String descriptor) {
        return IMMUTABLE.matcher(descriptor).matches();
    }

    /** The stream holds a null for each check that found nothing. */
    Stream<String> problems() {
        List<String> problems = new ArrayList<>();
        for (ClassNode before : original.changedClasses()) {
            if (!Program.isLocal(before.name)) {
                problems.add(variant.overlays(before.name) ? changed(before, variant.find(before.name))
                        : "removes the class " + before.name.replace('/', '.'));
                problems.add(proved ? null : new Initialisation(original, variant, before).problemWithRemoved());
            }
        }
        for (ClassNode after : variant.changedClasses()) {
            boolean isNew = !original.overlays(after.name);
            Program.fieldsOnlyIn(after, isNew ? new ClassNode() : original.find(after.name))
                    .forEach(field -> problems.add(addedField(after, field, isNew)));
            problems.add(new Initialisation(variant, original, after).problemWithAdded(false));
        }
        return problems.stream();
    }

    private String changed(ClassNode before, ClassNode after) {
        if (!header(before).equals(header(after))) {
            return "changes the declaration of " + before.name.replace('/', '.');
        }
        for (FieldNode field : before.fields) {
            FieldNode now = Program.field(after, field.name);
            if (now == null ? !isDisposable(field) : !header(field).equals(header(now))) {
                return "changes the declaration of the field " + field.name;
            }
        }
        for (Body method : original.bodies(before)) {
            Body now = variant.counterpart(method);
            if (now == null ? !isInternal(method) : !header(method.method).equals(header(now.method))) {
                boolean lock = now != null && now.is(Opcodes.ACC_SYNCHRONIZED) != method.is(Opcodes.ACC_SYNCHRONIZED);
                return (lock ? "changes the lock of " : "changes the declaration of ") + method;
            }
        }
        for (Body method : variant.bodies(after)) {
            if (original.counterpart(method) == null && !isInternal(method) && !method.is(Opcodes.ACC_STATIC)) {
                return "adds " + method + ", which may override a method or be overridden";
            }
        }
        boolean hadInitialiser = original.initialiser(before.name) != null;
        if (hadInitialiser == (variant.initialiser(after.name) == null) && hasComputedSerialVersion(before)) {
            return "changes the serialVersionUID that is computed for " + before.name.replace('/', '.');
        }
        return proved || initialisation(original, before, after).equals(initialisation(variant, after, before)) ? null
                : "changes the static initialisation of " + before.name.replace('/', '.');
    }

    private boolean hasComputedSerialVersion(ClassNode type) {
        return Program.field(type, "serialVersionUID") == null && !type.superName.equals("java/lang/Record")
                && (type.access & (Opcodes.ACC_ENUM | Opcodes.ACC_INTERFACE)) == 0
                && original.lineage(type.name).stream()
                        .anyMatch(each -> each.interfaces.contains("java/io/Serializable"));
    }

    /** The statements of the static initialiser, less those that {@link Initialisation} judges. */
    private static List<String> initialisation(Program program, ClassNode type, ClassNode other) {
        Body initialiser = program.initialiser(type.name);
        if (initialiser == null) {
            return Collections.emptyList();
        }
        Predicate<AbstractInsnNode> isOwnField = insn -> insn instanceof FieldInsnNode
                && ((FieldInsnNode) insn).owner.equals(type.name)
                && Program.field(other, ((FieldInsnNode) insn).name) == null;
        return initialiser.statements().stream()
                .filter(part -> !part.has(insn -> insn.getOpcode() == Opcodes.RETURN))
                .filter(part -> !part.has(isOwnField))
                .map(Statement::key).collect(Collectors.toList());
    }

    private String addedField(ClassNode owner, FieldNode field, boolean inNewClass) {
        if ((field.access & Opcodes.ACC_STATIC) == 0) {
            return inNewClass || Program.isLocal(owner.name) ? null
                    : "adds state that calls share: the field " + field.name;
        }
        boolean constant = (field.access & Opcodes.ACC_FINAL) != 0
                && (isImmutable(field.desc) || proved && TABLE.matcher(field.desc).matches() || isTable(owner, field));
        return constant ? null : "adds shared mutable state: the field " + field.name;
    }

    /** Whether it is a private table of immutable values, which is only read. */
    private boolean isTable(ClassNode owner, FieldNode field) {
        boolean holdsValues = field.desc.startsWith("[") ? isImmutable(field.desc.substring(1))
                : field.signature == null || Arrays.stream(field.signature.replaceAll("^[^<]*<|>;$", "")
                        .split("(?<=;)")).allMatch(Declarations::isImmutable);
        return holdsValues && (field.access & Opcodes.ACC_PRIVATE) != 0
                && isOnlyRead(variant, new FieldInsnNode(Opcodes.GETSTATIC, owner.name, field.name, field.desc));
    }

    /** Whether a static field's array or collection is only ever looked into, once its class is initialised. */
    static boolean isOnlyRead(Program program, FieldInsnNode field) {
        return program.accesses(field).stream().filter(access -> !access.body.isNamed("<clinit>"))
                .allMatch(access -> access.uses().stream().allMatch(Use::isLookup));
    }

    private static boolean isDisposable(FieldNode field) {
        return (field.access & Opcodes.ACC_STATIC) != 0 && !field.name.startsWith("serial")
                && (field.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC)) != 0;
    }

    /** Serialisation finds its private methods by name. */
    private static boolean isInternal(Body body) {
        return (body.is(Opcodes.ACC_PRIVATE) || body.isGenerated() || body.isNamed("<clinit>"))
                && !body.method.name.matches("(read|write)(Object|Resolve|Replace)");
    }

    private static List<Object> header(ClassNode type) {
        return Arrays.asList(type.access, type.superName, type.interfaces, names(type.visibleAnnotations));
    }

    private static List<Object> header(FieldNode field) {
        return Arrays.asList(field.access, field.desc, field.value, names(field.visibleAnnotations));
    }

    private static List<Object> header(MethodNode method) {
        return Arrays.asList(method.access, method.exceptions, names(method.visibleAnnotations));
    }

    private static List<String> names(List<AnnotationNode> annotations) {
        return annotations == null ? Collections.emptyList()
                : annotations.stream().map(annotation -> annotation.desc).collect(Collectors.toList());
    }
}
