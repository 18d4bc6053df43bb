package dev.ginrs.worker.generate;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Classes;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** What the project's class files tell without being loaded. */
final class Bytecode {
    static final Pattern CHANGES = Pattern.compile("(set|reset|clear|(un|de)?register|add|put|remove|enable|disable"
            + "|init|install|configure|increment|shutdown)([A-Z].*|ialize)?");
    private static final String CONTAINER = "Ljava/(util/|lang/ThreadLocal)(?!regex|Loc).*";

    private final Map<String, ClassNode> nodes = new HashMap<>();

    /** A test that called it would change what the project's other tests see. */
    boolean setsStatics(Method method) {
        if (!Classes.isStatic(method)) {
            return false;
        }
        boolean isVoid = method.getReturnType() == void.class;
        boolean soundsSo = CHANGES.matcher(method.getName()).matches();
        return node(method.getDeclaringClass().getName()).methods.stream()
                .filter(each -> each.name.equals(method.getName()))
                .filter(each -> each.desc.equals(Type.getMethodDescriptor(method)))
                .flatMap(each -> Stream.of(each.instructions.toArray()))
                .anyMatch(each -> each.getOpcode() == Opcodes.PUTSTATIC && (isVoid || soundsSo)
                        || each.getOpcode() == Opcodes.GETSTATIC && soundsSo
                                && ((FieldInsnNode) each).desc.matches(CONTAINER));
    }

    /** The strings and numbers in a class's code and constants. */
    Stream<Object> constants(String name) {
        ClassNode type = node(name);
        Stream<Object> inCode = type.methods.stream().flatMap(method -> Stream.of(method.instructions.toArray()))
                .flatMap(each -> each instanceof LdcInsnNode ? Stream.of(((LdcInsnNode) each).cst)
                        : each instanceof IntInsnNode ? Stream.of(((IntInsnNode) each).operand)
                        : each instanceof LookupSwitchInsnNode ? ((LookupSwitchInsnNode) each).keys.stream()
                        : each instanceof TableSwitchInsnNode ? IntStream.rangeClosed(((TableSwitchInsnNode) each).min,
                                ((TableSwitchInsnNode) each).max).boxed()
                        : Stream.empty());
        return Stream.concat(inCode, type.fields.stream().map(field -> field.value));
    }

    /** The project's classes that a class calls. */
    Stream<String> callees(String name) {
        return node(name).methods.stream().flatMap(method -> Stream.of(method.instructions.toArray()))
                .filter(MethodInsnNode.class::isInstance).map(call -> ((MethodInsnNode) call).owner.replace('/', '.'))
                .distinct().filter(Session.current().classes()::isMain);
    }

    private ClassNode node(String name) {
        return nodes.computeIfAbsent(name, key -> {
            ClassNode type = new ClassNode();
            if (Session.current().classBytes(name) != null) {
                new ClassReader(Session.current().classBytes(name)).accept(type, ClassReader.SKIP_DEBUG);
            }
            return type;
        });
    }
}
