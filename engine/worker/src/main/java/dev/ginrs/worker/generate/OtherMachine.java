package dev.ginrs.worker.generate;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.watch.Code;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.time.Duration;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Makes this JVM seem to run on another machine and another day. A result that depends on either then differs, even if
 * it was an initialiser or a library that looked.
 */
final class OtherMachine implements ClassFileTransformer {
    /** Changes every field of a date, and the day of the week. */
    private static final Duration LATER = Duration.parse("P408DT5H17M23S");
    private static final long MORE_MEMORY = 1L << 30;
    private static final String[] PROPERTIES = {"user.name", "user.home", "os.version", "java.version", "java.vendor",
        "java.runtime.version", "java.vm.name", "java.vm.version", "java.class.path", "sun.java.command"};
    private static final String[] JDK_CLASSES = {"java.lang.System", "java.time.Clock", "java.time.Clock$SystemClock",
        "java.time.Clock$SystemInstantSource", "java.util.Date", "java.util.Calendar", "java.util.GregorianCalendar",
        "java.text.SimpleDateFormat", "sun.util.locale.provider.CalendarProviderImpl"};

    private OtherMachine() {
    }

    static void pretend() throws UnmodifiableClassException {
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
        // A last digit keeps a version a version.
        Stream.of(PROPERTIES).forEach(name -> System.setProperty(name, System.getProperty(name) + 1));
        Agent.instrumentation().addTransformer(new OtherMachine(), true);
        Agent.retransform(JDK_CLASSES);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (loader == null ? old == null : name == null || name.startsWith("dev/ginrs/") || !mayLook(bytes)) {
            return null;
        }
        return Code.change(bytes, type -> type.methods.forEach(method -> {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode) {
                    method.instructions.insert(instruction, disguise((MethodInsnNode) instruction));
                }
            }
        }));
    }

    private static boolean mayLook(byte[] bytes) {
        String constants = new String(bytes, StandardCharsets.ISO_8859_1);
        return constants.contains("currentTimeMillis") || constants.contains("availableProcessors")
                || constants.contains("maxMemory");
    }

    /** Returns what turns the result of a call into another. */
    private static InsnList disguise(MethodInsnNode call) {
        switch (call.owner + "." + call.name) {
            case "java/lang/System.currentTimeMillis":
                return code(new LdcInsnNode(LATER.toMillis()), new InsnNode(Opcodes.LADD));
            case "jdk/internal/misc/VM.getNanoTimeAdjustment":
                return code(new LdcInsnNode(LATER.toNanos()), new InsnNode(Opcodes.LADD));
            case "java/lang/Runtime.maxMemory":
                return code(new LdcInsnNode(MORE_MEMORY), new InsnNode(Opcodes.LADD));
            case "java/lang/Runtime.availableProcessors":
                return code(new InsnNode(Opcodes.ICONST_1), new InsnNode(Opcodes.IADD));
            case "java/lang/ProcessEnvironment.getenv":
                return code(new InsnNode(Opcodes.POP), !call.desc.startsWith("()") ? new InsnNode(Opcodes.ACONST_NULL)
                        : new MethodInsnNode(Opcodes.INVOKESTATIC, "java/util/Collections", "emptyMap", call.desc));
            default:
                return code();
        }
    }

    private static InsnList code(AbstractInsnNode... instructions) {
        InsnList code = new InsnList();
        Stream.of(instructions).forEach(code::add);
        return code;
    }
}
