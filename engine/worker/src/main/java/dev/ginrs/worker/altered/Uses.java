package dev.ginrs.worker.altered;

import dev.ginrs.worker.watch.Code;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** How often each method of some classes uses each method and field. A member is its owner, name and descriptor. */
final class Uses {
    final Map<String, Map<String, Integer>> byMethod = new TreeMap<>();

    Uses(Map<String, byte[]> classes) {
        for (byte[] bytes : classes.values()) {
            ClassNode type = Code.readBare(bytes);
            for (MethodNode method : type.methods) {
                Map<String, Integer> used = new TreeMap<>();
                for (AbstractInsnNode instruction : method.instructions) {
                    note(instruction, used);
                }
                byMethod.put(member(type.name, method.name, method.desc), used);
            }
        }
    }

    /** Sums the uses over all methods, without the numbers that compilers and weavers put in names. */
    Map<String, Integer> total(Predicate<String> wanted) {
        Map<String, Integer> total = new TreeMap<>();
        byMethod.values().forEach(used -> used.forEach((member, count) -> {
            if (wanted.test(member)) {
                total.merge(member.replaceAll("(\\$\\w*?|aroundBody)\\d+", "$1"), count, Integer::sum);
            }
        }));
        return total;
    }

    private static void note(AbstractInsnNode instruction, Map<String, Integer> used) {
        if (instruction instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            note(call.owner, call.name, call.desc, used);
        } else if (instruction instanceof FieldInsnNode) {
            FieldInsnNode access = (FieldInsnNode) instruction;
            note(access.owner, access.name, access.desc, used);
        } else if (instruction instanceof InvokeDynamicInsnNode) {
            for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
                if (argument instanceof Handle) {
                    Handle handle = (Handle) argument;
                    note(handle.getOwner(), handle.getName(), handle.getDesc(), used);
                }
            }
        }
    }

    /** Compilers differ in their lambdas and in how they join strings, and coverage changes no behaviour. */
    private static void note(String owner, String name, String descriptor, Map<String, Integer> used) {
        boolean joins = owner.equals("java/lang/StringBuilder")
                || owner.equals("java/lang/String") && name.equals("valueOf");
        if (!joins && !name.startsWith("lambda$") && !(owner + name).contains("jacoco")) {
            used.merge(member(owner, name, descriptor), 1, Integer::sum);
        }
    }

    private static String member(String owner, String name, String descriptor) {
        return owner.replace('/', '.') + "." + name + " " + descriptor;
    }
}
