package dev.ginrs.worker.queries;

import dev.ginrs.worker.profile.taps.Wire;
import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Arrays;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Makes every method that looks like one of JDBC's report to the {@link Wire}. Whether its class is a statement or a
 * result set shows only at run time.
 */
final class WireHooks implements ClassFileTransformer {
    private static final String URL_CLIENT = "sun/net/www/protocol/http/HttpURLConnection";
    private static final String HTTP_CLIENT = "jdk/internal/net/http/HttpClientFacade";
    private static final int NONE = -1;

    static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        WireHooks hooks = new WireHooks();
        instrumentation.addTransformer(hooks, true);
        for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
            if (Arrays.asList(URL_CLIENT, HTTP_CLIENT).contains(loaded.getName().replace('.', '/'))) {
                instrumentation.retransformClasses(loaded);
            }
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (URL_CLIENT.equals(owner) || HTTP_CLIENT.equals(owner)) {
            return Code.changeMethods(bytes, WireHooks::hookHttp);
        }
        boolean mayBeJdbc = loader != null && owner != null && !owner.startsWith("dev/ginrs/")
                && new String(bytes, StandardCharsets.ISO_8859_1).contains("java/sql/");
        return mayBeJdbc ? Code.changeMethods(bytes, WireHooks::hookJdbc) : null;
    }

    private static void hookHttp(MethodNode method) {
        if (method.name.equals("writeRequests")) {
            onEntry(method, 0, NONE, Wire.REQUESTING);
        } else if (method.name.equals("send") || method.name.equals("sendAsync")) {
            onEntry(method, 1, NONE, Wire.REQUESTING);
        }
    }

    private static void hookJdbc(MethodNode method) {
        if (method.instructions.size() == 0 || (method.access & Opcodes.ACC_STATIC) != 0
                || (method.access & Opcodes.ACC_PUBLIC) == 0) {
            return;
        }
        boolean takesSql = method.desc.startsWith("(Ljava/lang/String;");
        boolean takesNothing = method.desc.startsWith("()");
        if (takesSql && method.name.matches("prepare(Statement|Call)")) {
            onEntry(method, 0, 1, Wire.PREPARING);
            onReturn(method, Wire.PREPARED);
        } else if (takesSql && method.name.equals("addBatch")) {
            onEntry(method, 0, 1, Wire.BATCHING);
        } else if ((takesSql || takesNothing) && method.name.matches("execute(Query|(Large)?Update)?")) {
            onEntry(method, 0, takesSql ? 1 : NONE, Wire.EXECUTING);
            onReturn(method, Wire.EXECUTED);
        } else if (takesNothing && method.name.matches("execute(Large)?Batch")) {
            onEntry(method, 0, NONE, Wire.EXECUTING_BATCH);
            onReturn(method, Wire.EXECUTED);
        } else if (takesNothing && method.name.equals("getResultSet")) {
            onReturn(method, Wire.EXECUTED);
        } else if (method.name.equals("next") && method.desc.equals("()Z")) {
            onEntry(method, 0, NONE, Wire.ADVANCING);
            for (AbstractInsnNode insn : method.instructions.toArray()) {
                if (insn.getOpcode() == Opcodes.IRETURN) {
                    method.instructions.insertBefore(insn, Code.call(Wire.class, "advanced", Code.after(Opcodes.DUP)));
                }
            }
        }
    }

    /** Takes the variables that hold the event's subject and its detail. */
    private static void onEntry(MethodNode method, int subject, int detail, int event) {
        InsnList code = Code.call(Wire.class, "report", Code.after(), event);
        code.insert(detail == NONE ? new InsnNode(Opcodes.ACONST_NULL) : new VarInsnNode(Opcodes.ALOAD, detail));
        code.insert(new VarInsnNode(Opcodes.ALOAD, subject));
        method.instructions.insert(code);
    }

    private static void onReturn(MethodNode method, int event) {
        for (AbstractInsnNode insn : method.instructions.toArray()) {
            if (insn.getOpcode() == Opcodes.ARETURN) {
                method.instructions.insertBefore(insn,
                        Code.call(Wire.class, "report", Code.after(Opcodes.DUP, Opcodes.ACONST_NULL), event));
            }
        }
    }
}
