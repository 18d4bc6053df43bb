package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes a class of tests report its calls into the project. The project's own code is left as it is, and as quick. */
public final class CallSites {
    /** Tests reach a project's objects through these too. */
    private static final Pattern HOLDERS = Pattern.compile(
            "java/(util/(List|Set|Map|Map\\$Entry|Collection|Iterator|Optional)|lang/(Iterable|Object))");

    private static final Type OBJECT = Type.getType(Object.class);
    private static final List<MethodInsnNode> SITES = Collections.synchronizedList(new ArrayList<>());
    static volatile ScriptRecorder recorder;

    private CallSites() {
    }

    public static void before(Object[] operands, int site) {
        ScriptRecorder current = recorder;
        if (current != null) {
            current.begin(site, SITES.get(site), operands);
        }
    }

    public static void after(Object result, int site) {
        ScriptRecorder current = recorder;
        if (current != null) {
            current.end(site, result);
        }
    }

    static byte[] instrument(byte[] testClass) {
        return Code.change(testClass, type -> {
            MethodReferences.unfold(type);
            for (MethodNode method : type.methods) {
                for (AbstractInsnNode insn : method.instructions.toArray()) {
                    if (insn instanceof MethodInsnNode && isWatched(type, method, (MethodInsnNode) insn)) {
                        watch(method, (MethodInsnNode) insn);
                    }
                }
            }
        });
    }

    private static boolean isWatched(ClassNode type, MethodNode method, MethodInsnNode call) {
        boolean isSuper = call.getOpcode() == Opcodes.INVOKESPECIAL
                && (!call.name.equals("<init>") || method.name.equals("<init>") && call.owner.equals(type.superName));
        boolean isHolder = HOLDERS.matcher(call.owner).matches()
                && call.getOpcode() != Opcodes.INVOKESTATIC
                && !call.name.equals("<init>");
        return !isSuper && (isHolder || Session.current().classes().isMain(call.owner.replace('/', '.')));
    }

    private static void watch(MethodNode method, MethodInsnNode call) {
        int site;
        synchronized (SITES) {
            site = SITES.size();
            SITES.add(call);
        }
        List<Type> operands = new ArrayList<>(Arrays.asList(Type.getArgumentTypes(call.desc)));
        if (call.getOpcode() != Opcodes.INVOKESTATIC && !call.name.equals("<init>")) {
            operands.add(0, OBJECT);
        }
        InsnList before = Code.copyOfStack(operands, method.maxLocals);
        before.add(Code.call(CallSites.class, "before", Code.after(), site));
        method.instructions.insertBefore(call, before);
        boolean givesObject = call.name.equals("<init>") || Type.getReturnType(call.desc).getSort() >= Type.ARRAY;
        method.instructions.insert(
                call,
                Code.call(CallSites.class, "after", Code.after(givesObject ? Opcodes.DUP : Opcodes.ACONST_NULL), site));
    }
}
