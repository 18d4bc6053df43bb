package dev.ginrs.worker.behaviour.code;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Follows the objects of a hidden class from where they are made, to learn which of its methods can ever be called. */
final class Confinement {
    private final Program program;
    private final ClassNode type;
    private final Set<Value> seen = new HashSet<>();
    private final Set<Value> origins = new HashSet<>();
    /** Their own methods may return these values. */
    private final Set<Value> returned = new HashSet<>();
    private final Set<Body> called = new HashSet<>();
    /** Code that is not read here, of the JDK or of a caller, may get hold of one. */
    private boolean escapes;

    Confinement(Program program, ClassNode type) {
        this.program = program;
        this.type = type;
        program.bodies(type).stream().filter(body -> body.isNamed("<init>"))
                .flatMap(constructor -> program.callers(constructor).stream())
                .forEach(call -> {
                    // A reference to the constructor, or a subclass, makes objects that cannot be followed.
                    escapes |= !call.is(Opcodes.INVOKESPECIAL) || call.body.owner != type
                            && call.operand(0).stream().anyMatch(made -> !made.is(Opcodes.NEW));
                    call.operand(0).stream().filter(made -> made.is(Opcodes.NEW)).forEach(this::followFromOrigin);
                });
    }

    boolean mayCall(Body method) {
        return escapes || called.contains(method);
    }

    private void followFromOrigin(Value value) {
        if (origins.add(value) && follow(value)) {
            escapes |= !value.body.is(Opcodes.ACC_PRIVATE) && Boundary.isPublic(program, value.body.owner)
                    || value.body.isGenerated() || program.callers(value.body).isEmpty();
            program.callers(value.body).forEach(this::followFromOrigin);
        }
    }

    /** Says whether its method may return it. */
    private boolean follow(Value value) {
        if (seen.add(value)) {
            for (Use use : value.uses()) {
                if (use.is(Opcodes.ARETURN) || comesBackFrom(use) && follow(new Value(use.body, use.insn))) {
                    returned.add(value);
                }
            }
        }
        return returned.contains(value);
    }

    /** What the JDK's abstract streams do of their own accord comes down to calls of {@code write} or {@code read}. */
    private boolean isStreamsOwn(MethodInsnNode call) {
        return type.superName.matches("java/io/(Writer|Reader|OutputStream|InputStream)")
                && call.name.matches("write|read|skip|append") && !call.desc.contains("CharBuffer");
    }

    /** Takes one step, and says whether the use is a call that may give the value back. */
    private boolean comesBackFrom(Use use) {
        MethodInsnNode call = use.call();
        if (use.isStore()) {
            escapes |= use.declaredField() == null ? !use.field().name.equals("lock")
                    : (use.declaredField().access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0;
            use.onward().forEach(this::followFromOrigin);
            return false;
        } else if (call == null || use.is(Opcodes.INVOKEDYNAMIC)) {
            escapes |= use.is(Opcodes.AASTORE) || use.is(Opcodes.ATHROW) || use.is(Opcodes.INVOKEDYNAMIC);
            return false;
        }
        boolean isReceiver = use.index == 0 && !use.is(Opcodes.INVOKESTATIC);
        Body callee = isReceiver && !use.is(Opcodes.INVOKESPECIAL)
                ? program.resolve(new MethodInsnNode(0, type.name, call.name, call.desc))
                : use.callee();
        if (callee == null && isReceiver && isStreamsOwn(call)) {
            program.bodies(type).stream()
                    .filter(body -> body.method.name.matches("write|read") && !body.is(Opcodes.ACC_STATIC))
                    .filter(called::add).forEach(body -> follow(new Value(body, body.origins().parameters.get(0))));
            return call.name.equals("append");
        } else if (callee == null || callee.is(Opcodes.ACC_ABSTRACT) || !isReceiver && Rules.isOverridden(callee)) {
            escapes |= !(isReceiver && call.name.matches("<init>|getClass"));
            return false;
        }
        called.add(callee);
        Value parameter = new Value(callee, callee.origins().parameters.get(use.index));
        // In a recursion it is not yet known what the callee returns.
        boolean isUnknown = seen.contains(parameter) && callee.method.desc.endsWith(")" + parameter.type());
        return follow(parameter) || isUnknown;
    }
}
