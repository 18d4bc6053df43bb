package dev.ginrs.worker.graphs;

import dev.ginrs.worker.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** A method, with the instructions that can make another method run. */
final class ProgramMethod {
    private final String name;
    private final String descriptor;
    private final int access;
    private final boolean isAnnotated;
    private final List<Site> sites = new ArrayList<>();
    private final List<String> catches;

    private enum Kind { STATIC, SPECIAL, VIRTUAL, NEW, STATIC_FIELD, FIELD, FUNCTION, DYNAMIC }

    private static final class Site {
        Kind kind;
        String owner;
        String name;
        String descriptor;
        /** For a lambda or a method reference this is the method of its interface. */
        String function;
        /** Only an exception may lead here. */
        boolean isInHandler;
    }

    ProgramMethod(MethodNode method) {
        name = method.name;
        descriptor = method.desc;
        access = method.access;
        isAnnotated = method.visibleAnnotations != null;
        catches = Lists.map(Lists.filter(method.tryCatchBlocks, block -> block.type != null),
                block -> block.type.replace('/', '.'));
        NormalFlow flow = new NormalFlow(method);
        for (AbstractInsnNode insn : method.instructions) {
            Site site = siteOf(insn);
            if (site != null) {
                site.isInHandler = !flow.reaches(insn);
                sites.add(site);
            }
        }
    }

    private static Site siteOf(AbstractInsnNode insn) {
        int opcode = insn.getOpcode();
        if (insn instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) insn;
            Kind kind = opcode == Opcodes.INVOKESTATIC ? Kind.STATIC
                    : opcode == Opcodes.INVOKESPECIAL ? Kind.SPECIAL : Kind.VIRTUAL;
            return site(kind, call.owner, call.name, call.desc);
        } else if (insn instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) insn;
            return site(opcode < Opcodes.GETFIELD ? Kind.STATIC_FIELD : Kind.FIELD, field.owner, field.name, "");
        } else if (insn instanceof InvokeDynamicInsnNode) {
            return siteOf((InvokeDynamicInsnNode) insn);
        }
        return opcode == Opcodes.NEW ? site(Kind.NEW, ((TypeInsnNode) insn).desc, "", "") : null;
    }

    private static Site siteOf(InvokeDynamicInsnNode dynamic) {
        Handle target = Stream.of(dynamic.bsmArgs).filter(Handle.class::isInstance).map(Handle.class::cast)
                .filter(handle -> dynamic.bsm.getOwner().endsWith("/LambdaMetafactory")).findFirst().orElse(null);
        if (target == null) {
            return site(Kind.DYNAMIC, "", dynamic.name, dynamic.desc);
        }
        Site site = site(Kind.FUNCTION, target.getOwner(), target.getName(), target.getDesc());
        site.function = Type.getReturnType(dynamic.desc).getClassName() + "." + dynamic.name + dynamic.bsmArgs[0];
        return site;
    }

    private static Site site(Kind kind, String owner, String name, String descriptor) {
        Site site = new Site();
        site.kind = kind;
        site.owner = owner.replace('/', '.');
        site.name = name;
        site.descriptor = descriptor;
        return site;
    }
}
