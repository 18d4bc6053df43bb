package dev.ginrs.worker.runtime;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    private static final String VIEWS = "sun/nio/fs/UnixFileAttributeViews$";
    private static final String SECURE = "sun/nio/fs/UnixSecureDirectoryStream";
    private static final Set<String> WRITES = new HashSet<>();

    static {
        for (Method effect : Writes.class.getDeclaredMethods()) {
            if (Modifier.isPublic(effect.getModifiers())) {
                WRITES.add(effect.getName());
            }
        }
    }

    private final Map<String, List<Hook>> hooks = new HashMap<>();

    private EffectHooks() {
    }

    public static void install(Instrumentation instrumentation) throws UnmodifiableClassException {
        EffectHooks transformer = new EffectHooks();
        transformer.onEffects();
        transformer.onWrites(instrumentation);
        transformer.applyWith(instrumentation);
    }

    /** For a program that must start processes and open sockets of its own. */
    public static void installForWrites(Instrumentation instrumentation) throws UnmodifiableClassException {
        EffectHooks transformer = new EffectHooks();
        transformer.onWrites(instrumentation);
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
    }

    /** Each hook lies where all the public ways to that change meet. */
    private void onWrites(Instrumentation instrumentation) {
        openFileSystemPackage(instrumentation);
        on("java/io/FileOutputStream", "<init>(" + FILE + "Z", "content", 1);
        on("java/io/RandomAccessFile", "<init>(" + FILE + "Ljava/lang/String;)", "open", 1, 2);
        on("java/io/File", "setLastModified( setReadOnly( setWritable( setReadable( setExecutable(", "content", 0);
        on("java/io/File", "delete( deleteOnExit( createNewFile( renameTo(", "entry", 0);
        on("java/io/File", "renameTo(", "entry", 1);
        on("java/io/File", "mkdir(", "folder", 0);
        on("java/io/File$TempDirectory", "generateFile(", "temporaryFile", 2);
        on("java/util/zip/ZipFile", "<init>(" + FILE + "ILjava/nio/charset/Charset;", "openZip", 1, 2);

        boolean isWindows = File.separatorChar == '\\';
        String provider = "sun/nio/fs/" + (isWindows ? "Windows" : "Unix") + "FileSystemProvider";
        on(provider, "newByteChannel( newFileChannel( newAsynchronousFileChannel(", "open", 1, 2);
        on(provider, "implDelete( move( createLink( createSymbolicLink(", "entry", 1);
        on(provider, "move( copy(", "entry", 2);
        // A hard link would be a way to the file from within.
        on(provider, "createLink(", "content", 2);
        on(provider, "createDirectory(", "folder", 1);
        if (isWindows) {
            on("sun/nio/fs/WindowsFileAttributeViews$Basic", "setFileTimes(", "attributes", 0);
            on("sun/nio/fs/WindowsFileAttributeViews$Dos", "updateAttributes(", "attributes", 0);
            on("sun/nio/fs/WindowsAclFileAttributeView", "setOwner( setAcl(", "attributes", 0);
        } else {
            on(VIEWS + "Basic", "setTimes(", "attributes", 0);
            on(VIEWS + "Posix", "setMode( setOwners(", "attributes", 0);
            on(SECURE, "deleteFile(" + PATH + " deleteDirectory(" + PATH + " move(" + PATH, "entryIn", 0, 1);
            on(SECURE, "move(" + PATH, "entryIn", 2, 3);
            on(SECURE, "newByteChannel(" + PATH, "openIn", 0, 1, 2);
            on(SECURE + "$BasicFileAttributeViewImpl", "setTimes(", "attributesIn", 0);
            on(SECURE + "$PosixFileAttributeViewImpl", "setPermissions( setOwners(", "attributesIn", 0);
        }
        onAny("sun/nio/fs/", "LinuxDosFileAttributeView", "updateDosAttribute(", "attributes", 0);
        onAny("sun/nio/fs/BsdFileAttributeViews$", "Basic Posix Unix", "setTimes(", "attributes", 0);
        onAny("sun/nio/fs/", "UnixUserDefinedFileAttributeView LinuxUserDefinedFileAttributeView "
                + "WindowsUserDefinedFileAttributeView", "write( delete(", "attributes", 0);
        onAny("java/util/prefs/", "FileSystemPreferences MacOSXPreferences WindowsPreferences",
                "putSpi( removeSpi( removeNodeSpi(", "preferences");
    }

    /** Lets {@link Writes}, and no class of the project, read which file a view or a stream stands for. */
    private static void openFileSystemPackage(Instrumentation instrumentation) {
        for (Method method : Instrumentation.class.getMethods()) {
            if (method.getName().equals("redefineModule")) {
                try {
                    Method moduleOf = Class.class.getMethod("getModule");
                    Set<Object> ours = Collections.singleton(moduleOf.invoke(Writes.class));
                    method.invoke(instrumentation, moduleOf.invoke(File.class), Collections.emptySet(),
                            Collections.emptyMap(), Collections.singletonMap("sun.nio.fs", ours),
                            Collections.emptySet(), Collections.emptyMap());
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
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
        hooks.putIfAbsent(owner, new ArrayList<>());
        for (String method : methods.split(" ")) {
            hooks.get(owner).add(new Hook(method, effect, slots));
        }
    }

    /** For classes that only some systems or releases have. Their names share a start. */
    private void onAny(String start, String ends, String methods, String effect, int... slots) {
        for (String end : ends.split(" ")) {
            try {
                Class.forName((start + end).replace('/', '.'), false, null);
                on(start + end, methods, effect, slots);
            } catch (ClassNotFoundException absent) {
                // Then nothing can write through it.
            }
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
                    String effects = Type.getInternalName(WRITES.contains(effect) ? Writes.class : Effects.class);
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
