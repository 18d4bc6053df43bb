package dev.ginrs.worker.profile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodNode;

/** Adds instructions and variables to one method, which must have been read with expanded frames. */
abstract class MethodEditor implements Opcodes {
    final MethodNode method;
    final InsnList code;
    /** The first slot after the method's own variables. */
    final int firstSlot;

    MethodEditor(MethodNode method) {
        this.method = method;
        code = method.instructions;
        firstSlot = method.maxLocals;
    }

    /** Pads the variables of a stack map frame up to the first free slot, and appends the types of the new ones. */
    List<Object> withVariables(List<Object> locals, Object... added) {
        List<Object> all = new ArrayList<>(locals);
        int slots = all.size() + Collections.frequency(all, LONG) + Collections.frequency(all, DOUBLE);
        all.addAll(Collections.nCopies(firstSlot - slots, TOP));
        Collections.addAll(all, added);
        return all;
    }

    static boolean isReturn(AbstractInsnNode instruction) {
        return Work.within(instruction.getOpcode(), IRETURN, RETURN);
    }

    static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }
}
