package dev.ginrs.worker.behaviour.code;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/**
 * Finds changes to the order in which objects of an abstract type, such as rules or listeners, are asked. They may be
 * anyone's, and one may change what the next one sees.
 */
final class Callbacks {
    private static final Pattern ELEMENT = Pattern.compile("(?:\\[|Ljava/util/\\w+<\\+?)L([\\w/$]+)");
    private static final Pattern SORT = Pattern.compile("java/util/[\\w/]+\\.(sort|sorted|reverse)\\(.*");

    private Callbacks() {
    }

    /** Each objection completes "the edit ...". */
    static Stream<String> problems(ChangedCode code) {
        Program variant = code.variant;
        Stream<ClassNode> newlySorted = code.valuesIn(code.original).anyMatch(Callbacks::sorts) ? Stream.empty()
                : code.valuesIn(variant).filter(Callbacks::sorts).flatMap(sort -> elementsOf(sort.body));
        Stream<ClassNode> rekeyed = code.in(variant).stream()
                .filter(key -> key.method.desc.matches("\\(\\)[IJFD]") && !key.is(Opcodes.ACC_STATIC))
                .flatMap(key -> variant.callers(key).stream().map(call -> call.body)
                        .filter(user -> variant.bodies(user.owner).stream().flatMap(Body::values)
                                .anyMatch(Callbacks::sorts))
                        .flatMap(Callbacks::elementsOf).filter(variant.lineage(key.owner.name)::contains));
        return Stream.concat(newlySorted, rekeyed).map(type -> "changes how objects of the abstract type "
                + type.name.replace('/', '.') + " are sorted, and one of them may change what a later one sees."
                + " Keeping their order would settle this");
    }

    private static boolean sorts(Value value) {
        return SORT.matcher(value.names()).matches();
    }

    /** Streams the project's abstract types of which a method's class holds an array or a collection. */
    private static Stream<ClassNode> elementsOf(Body body) {
        return body.owner.fields.stream()
                .map(field -> ELEMENT.matcher(field.signature == null ? field.desc : field.signature))
                .filter(Matcher::lookingAt).map(element -> body.program.find(element.group(1)))
                .filter(Objects::nonNull).filter(type -> (type.access & Opcodes.ACC_ABSTRACT) != 0);
    }
}
