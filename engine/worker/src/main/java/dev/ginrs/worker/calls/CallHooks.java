package dev.ginrs.worker.calls;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.watch.Code;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AdviceAdapter;

/** Makes a method tell an observer when it starts and ends. */
public final class CallHooks {
    private static final List<Observer> OBSERVERS = new CopyOnWriteArrayList<>();

    public interface Observer {
        /** An observer that wants no values is given nulls, which saves the cost of boxing. */
        default boolean wantsValues() {
            return false;
        }

        void enter(Object[] inputs);

        void exit(Object value, Throwable thrown);
    }

    private CallHooks() {
    }

    public static void enter(Object[] inputs, int observer) {
        OBSERVERS.get(observer).enter(inputs);
    }

    public static void returned(Object value, int observer) {
        OBSERVERS.get(observer).exit(value, null);
    }

    public static void threw(Throwable thrown, int observer) {
        OBSERVERS.get(observer).exit(null, thrown);
    }

    /** Puts the target's class into the overlay with hooks, starting from the version that is there or the build's. */
    public static void attach(Map<String, byte[]> overlay, MethodRef target, Observer observer) {
        byte[] classFile = overlay.getOrDefault(target.owner, Session.current().classBytes(target.owner));
        if (classFile != null) {
            overlay.put(target.owner, attach(classFile, target, observer));
        }
    }

    /** A method with no room for hooks goes without, so that its observer sees no call and the others still do. */
    public static byte[] attach(byte[] classFile, MethodRef target, Observer observer) {
        OBSERVERS.add(observer);
        ClassReader reader = new ClassReader(classFile);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                return target.is(name, type) ? new Advice(method, access, target, observer) : method;
            }
        }, ClassReader.EXPAND_FRAMES);
        try {
            return writer.toByteArray();
        } catch (MethodTooLargeException | ClassTooLargeException full) {
            return classFile;
        }
    }

    private static final class Advice extends AdviceAdapter {
        private static final Type OBJECT = Type.getType(Object.class);

        private final int observer;
        private final boolean values;
        private final boolean constructor;
        private final Label body = new Label();

        Advice(MethodVisitor next, int access, MethodRef target, Observer observer) {
            super(ASM9, next, access, target.name, target.descriptor);
            this.observer = OBSERVERS.indexOf(observer);
            values = observer.wantsValues();
            constructor = target.name.equals("<init>");
        }

        @Override
        public void visitCode() {
            // A constructor's arguments are taken before its call of super(...) can change them.
            if (values) {
                pushInputs();
            } else {
                mv.visitInsn(ACONST_NULL);
            }
            tell("enter");
            super.visitCode();
        }

        @Override
        protected void onMethodEnter() {
            mv.visitLabel(body);
        }

        @Override
        protected void onMethodExit(int opcode) {
            if (opcode == ATHROW) {
                return;
            }
            if (values && constructor) {
                loadThis();
            } else if (!values || opcode == RETURN) {
                mv.visitInsn(ACONST_NULL);
            } else {
                mv.visitInsn(getReturnType().getSize() == 2 ? DUP2 : DUP);
                valueOf(getReturnType());
            }
            tell("returned");
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            Label handler = new Label();
            mv.visitTryCatchBlock(body, handler, handler, null);
            mv.visitLabel(handler);
            mv.visitFrame(F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
            mv.visitInsn(DUP);
            tell("threw");
            mv.visitInsn(ATHROW);
            super.visitMaxs(stack, locals);
        }

        private void pushInputs() {
            Type[] parameters = getArgumentTypes();
            push(parameters.length + 1);
            newArray(OBJECT);
            if (!constructor && (methodAccess & ACC_STATIC) == 0) {
                dup();
                push(0);
                loadThis();
                arrayStore(OBJECT);
            }
            for (int i = 0; i < parameters.length; i++) {
                dup();
                push(i + 1);
                loadArg(i);
                valueOf(parameters[i]);
                arrayStore(OBJECT);
            }
        }

        private void tell(String hook) {
            Code.call(CallHooks.class, hook, Code.after(), observer).accept(mv);
        }
    }
}
