package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.Lists;
import java.lang.reflect.Field;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The methods in which two versions of some classes differ, whatever their names, signatures and fields. */
public final class ChangedCode {
    public final Program original;
    public final Program variant;
    private final Map<Program, List<Body>> changed = new IdentityHashMap<>();

    public ChangedCode(Program original, Program variant) {
        this.original = original;
        this.variant = variant;
    }

    /** Lists the methods of one version that the other lacks, or has with other code. */
    List<Body> in(Program version) {
        return changed.computeIfAbsent(version, key -> {
            // The compiler numbers lambdas and anonymous classes, so one that only moved has another name.
            Set<String> moved = other(version).changedBodies().filter(Body::isGenerated).map(Body::fingerprint)
                    .collect(Collectors.toSet());
            return version.changedBodies().filter(body -> body.method.instructions.size() > 0 && !isGlue(body))
                    .filter(body -> body.isGenerated() ? !moved.contains(body.fingerprint())
                            : partner(body) == null || !partner(body).fingerprint().equals(body.fingerprint()))
                    .collect(Collectors.toList());
        });
    }

    public boolean isEmpty() {
        return in(original).isEmpty() && in(variant).isEmpty();
    }

    public boolean altersInitialisers() {
        return in(original).stream().anyMatch(body -> body.isNamed("<clinit>"));
    }

    /** Says whether the compiler copies a field's value into the code that reads it. */
    public boolean isInlined(Field field) {
        ClassNode owner = original.find(field.getDeclaringClass().getName().replace('.', '/'));
        FieldNode found = owner == null ? null : Program.field(owner, field.getName());
        return found != null && found.value != null;
    }

    Program other(Program version) {
        return version == original ? variant : original;
    }

    /** Returns the other version's method of the same name and descriptor, or null. */
    Body partner(Body body) {
        Program other = other(body.program);
        return other.overlays(body.owner.name)
                ? other.declared(body.owner.name, body.method.name, body.method.desc)
                : null;
    }

    /** Like {@link #partner}, but a private method may also take and give objects of other classes. */
    Body likeness(Body body) {
        if (partner(body) != null) {
            return partner(body);
        }
        Predicate<Body> isCandidate = each -> each.owner.name.equals(body.owner.name) && each.isNamed(body.method.name)
                && each.is(Opcodes.ACC_PRIVATE) && !each.isGenerated() && partner(each) == null
                && withoutClasses(each).equals(withoutClasses(body));
        List<Body> others = Lists.filter(in(other(body.program)), isCandidate);
        boolean isAlone = isCandidate.test(body) && Lists.filter(in(body.program), isCandidate).size() == 1;
        return isAlone && others.size() == 1 ? others.get(0) : null;
    }

    private static String withoutClasses(Body body) {
        return body.method.desc.replaceAll("L[^;]*;", "L");
    }

    /** Lists the statements of a changed method that the other version does not have in that method. */
    List<Statement> statementsOf(Body body) {
        Body partner = likeness(body);
        if (partner == null || partner.method.instructions.size() == 0) {
            return body.statements();
        }
        Alignment alignment = body.program == original ? new Alignment(body, partner) : new Alignment(partner, body);
        List<Statement> own = alignment.changed(body);
        own.addAll(alignment.rerouted(body));
        return own;
    }

    /** Streams the instructions of a version's changed methods. */
    Stream<Value> valuesIn(Program version) {
        return in(version).stream().flatMap(Body::values);
    }

    /** Lists the binary names of the types that changed methods test for. */
    public Set<String> testedTypes() {
        return Stream.of(original, variant)
                .flatMap(this::valuesIn)
                .filter(value -> value.is(Opcodes.INSTANCEOF))
                .map(value -> ((TypeInsnNode) value.insn).desc.replace('/', '.'))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Lists the binary names of the classes in the changed files, in either version. */
    public Set<String> classes() {
        return Stream.of(original, variant).flatMap(version -> version.changedClasses().stream())
                .map(type -> type.name.replace('/', '.')).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Bridges, accessors and the tables of enum switches do only what their users' code says. */
    private static boolean isGlue(Body body) {
        return body.is(Opcodes.ACC_SYNTHETIC) && !body.method.name.startsWith("lambda$")
                || (body.owner.access & Opcodes.ACC_SYNTHETIC) != 0;
    }
}
