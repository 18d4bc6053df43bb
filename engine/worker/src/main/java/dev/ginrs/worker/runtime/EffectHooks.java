package dev.ginrs.worker.runtime;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Makes the JDK report exits, sockets, processes and writes to {@link Effects}, whichever library asks for them. */
public final class EffectHooks implements ClassFileTransformer {
    private static final String ADDRESS = "Ljava/net/SocketAddress;";
    private static final String HOST = "Ljava/net/InetAddress;";
    private static final String FILE = "Ljava/io/File;";
    private static final String PATH = "Ljava/nio/file/Path;";

    private final Map<String, List<Hook>> hooks = new HashMap<>();

    private EffectHooks() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        EffectHooks transformer = new EffectHooks();
        transformer.onEffects();
        transformer.applyWith(instrumentation);
    }

    /** Also reports each resource that code looks for. */
    public static void watchResources(Instrumentation instrumentation) throws UnmodifiableClassException {
        EffectHooks transformer = new EffectHooks();
        transformer.on("java/lang/ClassLoader", "getResource( getResources(", "resource", 1);
        transformer.applyWith(instrumentation);
    }

    private void onEffects() {
        on("java/lang/Runtime", "exit( halt(", "exit", 1);
        on("java/lang/ProcessBuilder", "start()", "launch", 0);
        on("java/lang/ProcessImpl", "start(", "process", 0);
        onSockets();
        on("java/io/FileOutputStream", "<init>(" + FILE + "Z", "write", 1);
        on("java/io/RandomAccessFile", "<init>(" + FILE + "Ljava/lang/String;", "open", 1, 2);
        on("java/io/File", "delete( createNewFile( renameTo( setLastModified( setReadOnly( setWritable(", "write", 0);
        on("java/io/File", "renameTo(", "write", 1);
        on("java/io/File", "createTempFile(Ljava/lang/String;Ljava/lang/String;" + FILE, "write", 2);
        on("java/io/File", "mkdir(", "makeFolder", 0);
        on("java/nio/file/Files", "newOutputStream( delete( deleteIfExists( move( createLink( createSymbolicLink(",
                "write", 0);
        on("java/nio/file/Files", "move( copy(" + PATH + PATH, "write", 1);
        on("java/nio/file/Files", "createDirectory(", "makeFolder", 0);
        on("java/nio/file/Files", "newByteChannel(" + PATH + "Ljava/util/Set;", "open", 0, 1);
        on("java/nio/channels/FileChannel", "open(" + PATH + "Ljava/util/Set;", "open", 0, 1);
    }

    private void onSockets() {
        for (String server : new String[] {"java/net/ServerSocket", "java/net/DatagramSocket",
            "sun/nio/ch/ServerSocketChannelImpl", "sun/nio/ch/AsynchronousServerSocketChannelImpl",
            "sun/nio/ch/DatagramChannelImpl"}) {
            on(server, "bind(" + ADDRESS, "bind", 0, 1);
        }
        on("java/net/Socket", "connect(" + ADDRESS, "connect", 1);
        on("java/net/DatagramSocket", "connect(" + ADDRESS, "connect", 1);
        on("java/net/DatagramSocket", "connect(" + HOST, "connect", 1, 2);
        on("java/net/DatagramSocket", "send(", "send", 1);
        on("sun/nio/ch/DatagramChannelImpl", "send(Ljava/io/FileDescriptor;Ljava/nio/ByteBuffer;", "connect", 3);
        on("sun/nio/ch/SocketChannelImpl", "connect(" + ADDRESS, "connect", 1);
        on("sun/nio/ch/Net", "connect(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;" + HOST, "connect", 2, 3);
    }

    private void applyWith(Instrumentation instrumentation) throws UnmodifiableClassException {
        List<Class<?>> hooked = new ArrayList<>();
        for (String name : hooks.keySet()) {
            try {
                hooked.add(Class.forName(name.replace('/', '.'), false, null));
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException("this JDK has no " + name, e);
            }
        }
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(hooked.toArray(new Class<?>[0]));
    }

    /** Each of the methods is a name and the start of a descriptor. Slots hold the effect's arguments. */
    private void on(String owner, String methods, String effect, int... slots) {
        if (!hooks.containsKey(owner)) {
            hooks.put(owner, new ArrayList<>());
        }
        for (String method : methods.split(" ")) {
            hooks.get(owner).add(new Hook(method, effect, slots));
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        List<Hook> wanted = loader == null ? hooks.get(owner) : null;
        if (wanted == null) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor method = super.visitMethod(access, name, type, generic, thrown);
                for (Hook hook : wanted) {
                    if ((name + type).startsWith(hook.method)) {
                        method = hook.before(method, access, type);
                    }
                }
                return method;
            }
        }, 0);
        return writer.toByteArray();
    }

    private static final class Hook {
        final String method;
        final String effect;
        final int[] slots;

        Hook(String method, String effect, int[] slots) {
            this.method = method;
            this.effect = effect;
            this.slots = slots;
        }

        /** No hooked method takes a long or a double before a slot that is passed on. */
        MethodVisitor before(MethodVisitor next, int access, String type) {
            Type[] parameters = Type.getArgumentTypes(type);
            int first = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
            return new MethodVisitor(Opcodes.ASM9, next) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    StringBuilder descriptor = new StringBuilder("(");
                    for (int slot : slots) {
                        boolean isNumber = slot >= first && parameters[slot - first].equals(Type.INT_TYPE);
                        Type argument = isNumber ? Type.INT_TYPE : Type.getType(Object.class);
                        visitVarInsn(argument.getOpcode(Opcodes.ILOAD), slot);
                        descriptor.append(argument.getDescriptor());
                    }
                    String effects = Type.getInternalName(Effects.class);
                    visitMethodInsn(Opcodes.INVOKESTATIC, effects, effect, descriptor + ")V", false);
                }

                @Override
                public void visitMaxs(int stack, int locals) {
                    super.visitMaxs(Math.max(stack, slots.length), locals);
                }
            };
        }
    }
}
