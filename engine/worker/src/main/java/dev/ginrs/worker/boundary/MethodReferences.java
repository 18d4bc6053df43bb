package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Turns a test's references to the project's methods into lambdas, whose calls can be watched like any other. */
final class MethodReferences {
    private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC;

    private MethodReferences() {
    }

    static void unfold(ClassNode test) {
        // Another thread could not call a lambda of a class that is still being initialised.
        for (MethodNode method : Lists.filter(test.methods, each -> !each.name.equals("<clinit>"))) {
            for (AbstractInsnNode insn : method.instructions) {
                // A serialisable one has another bootstrap method, and is found again by the name of its target.
                if (insn instanceof InvokeDynamicInsnNode
                        && ((InvokeDynamicInsnNode) insn).bsm.getName().equals("metafactory")) {
                    unfold(test, (InvokeDynamicInsnNode) insn);
                }
            }
        }
    }

    private static void unfold(ClassNode test, InvokeDynamicInsnNode site) {
        Handle target = (Handle) site.bsmArgs[1];
        if (!Session.current().classes().isMain(target.getOwner().replace('/', '.'))) {
            return;
        }
        Type owner = Type.getObjectType(target.getOwner());
        boolean isNew = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
        List<Type> parameters = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(target.getDesc())));
        if (!isNew && target.getTag() != Opcodes.H_INVOKESTATIC) {
            // A receiver that is captured must keep its very type.
            parameters.add(0, Arrays.stream(Type.getArgumentTypes(site.desc)).findFirst().orElse(owner));
        }
        Type result = isNew ? owner : Type.getReturnType(target.getDesc());
        MethodNode lambda = new MethodNode(HIDDEN, "lambda$reference$" + test.methods.size(),
                Type.getMethodDescriptor(result, parameters.toArray(new Type[0])), null, null);
        GeneratorAdapter code = new GeneratorAdapter(lambda, HIDDEN, lambda.name, lambda.desc);
        if (isNew) {
            code.newInstance(owner);
            code.dup();
        }
        code.loadArgs();
        code.visitMethodInsn(opcodeOf(target), target.getOwner(), target.getName(), target.getDesc(),
                target.isInterface());
        code.returnValue();
        lambda.maxLocals = Type.getArgumentsAndReturnSizes(lambda.desc) >> 2;
        test.methods.add(lambda);
        site.bsmArgs[1] = new Handle(Opcodes.H_INVOKESTATIC, test.name, lambda.name, lambda.desc,
                (test.access & Opcodes.ACC_INTERFACE) != 0);
    }

    private static int opcodeOf(Handle target) {
        switch (target.getTag()) {
            case Opcodes.H_INVOKEVIRTUAL:
                return Opcodes.INVOKEVIRTUAL;
            case Opcodes.H_INVOKEINTERFACE:
                return Opcodes.INVOKEINTERFACE;
            case Opcodes.H_INVOKESTATIC:
                return Opcodes.INVOKESTATIC;
            default:
                return Opcodes.INVOKESPECIAL;
        }
    }
}
