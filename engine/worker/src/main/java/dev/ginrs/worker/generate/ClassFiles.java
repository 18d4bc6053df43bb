package dev.ginrs.worker.generate;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Classes;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** What the project's class files tell without being loaded. */
final class ClassFiles {
    static final Pattern CHANGES = Pattern.compile("(set|reset|clear|(un|de)?register|add|put|remove|enable|disable"
            + "|init|install|configure|increment|shutdown)([A-Z].*|ialize)?");
    private static final String CONTAINER = "Ljava/(util/|lang/ThreadLocal)(?!regex|Loc).*";

    private final Map<String, ClassNode> nodes = new HashMap<>();

    /** Says whether a test that called the method would change what the project's other tests see. */
    boolean setsStatics(Method method) {
        if (!Classes.isStatic(method)) {
            return false;
        }
        boolean isVoid = method.getReturnType() == void.class;
        boolean soundsSo = CHANGES.matcher(method.getName()).matches();
        return instructions(Lists.filter(node(method.getDeclaringClass().getName()).methods,
                each -> each.name.equals(method.getName()) && each.desc.equals(Type.getMethodDescriptor(method))))
                .anyMatch(each -> each.getOpcode() == Opcodes.PUTSTATIC && (isVoid || soundsSo)
                        || each.getOpcode() == Opcodes.GETSTATIC && soundsSo
                                && ((FieldInsnNode) each).desc.matches(CONTAINER));
    }

    /** Returns the strings and numbers in a class's code and constants. */
    Stream<Object> constants(String name) {
        ClassNode type = node(name);
        Stream<Object> inCode = instructions(type.methods)
                .flatMap(each -> each instanceof LdcInsnNode ? Stream.of(((LdcInsnNode) each).cst)
                        : each instanceof IntInsnNode ? Stream.of(((IntInsnNode) each).operand)
                        : each instanceof LookupSwitchInsnNode ? ((LookupSwitchInsnNode) each).keys.stream()
                        : each instanceof TableSwitchInsnNode ? IntStream.rangeClosed(((TableSwitchInsnNode) each).min,
                                ((TableSwitchInsnNode) each).max).boxed()
                        : Stream.empty());
        return Stream.concat(inCode, type.fields.stream().map(field -> field.value));
    }

    /** Returns the classes that a class asks objects for with {@code instanceof}. */
    Stream<String> testedTypes(String name) {
        return instructions(node(name).methods).filter(each -> each.getOpcode() == Opcodes.INSTANCEOF)
                .map(each -> Type.getObjectType(((TypeInsnNode) each).desc).getClassName());
    }

    /** Returns the project's classes that a class calls. */
    Stream<String> callees(String name) {
        return instructions(node(name).methods)
                .filter(MethodInsnNode.class::isInstance).map(call -> ((MethodInsnNode) call).owner.replace('/', '.'))
                .distinct().filter(Session.current().classes()::isMain);
    }

    ClassNode node(String name) {
        return nodes.computeIfAbsent(name, key -> {
            ClassNode type = new ClassNode();
            if (Session.current().classBytes(name) != null) {
                new ClassReader(Session.current().classBytes(name)).accept(type, ClassReader.SKIP_DEBUG);
            }
            return type;
        });
    }

    private static Stream<AbstractInsnNode> instructions(List<MethodNode> methods) {
        return methods.stream().flatMap(method -> Stream.of(method.instructions.toArray()));
    }
}
