package dev.ginrs.worker.calls;

import java.lang.reflect.Proxy;
import java.nio.Buffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Objects that stand for something outside the heap, which no copy of their fields brings along. */
public final class Resources {
    private static final Map<String, String> KINDS = new LinkedHashMap<>();

    static {
        kind("a thread", "java.lang.Thread", "java.lang.ThreadGroup", "java.util.Timer",
                "java.util.concurrent.ExecutorService");
        kind("a file", "java.io.File", "java.io.FileDescriptor", "java.nio.file.Path", "java.nio.file.FileSystem",
                "java.util.zip.ZipFile", "java.nio.channels.FileChannel");
        kind("a socket", "java.net.Socket", "java.net.ServerSocket", "java.net.DatagramSocket", "java.net.URL",
                "java.net.URLConnection", "java.nio.channels.NetworkChannel", "java.nio.channels.Selector");
        kind("a pipe", "java.io.PipedReader", "java.io.PipedWriter", "java.io.PipedInputStream",
                "java.io.PipedOutputStream");
        kind("a database connection", "java.sql.Connection", "javax.sql.DataSource");
        kind("a process", "java.lang.Process", "java.lang.ProcessBuilder");
        kind("native memory", "java.util.zip.Inflater", "java.util.zip.Deflater", "java.lang.foreign.MemorySegment");
        kind("a weak or soft reference", "java.lang.ref.Reference", "java.lang.ref.ReferenceQueue");
        kind("a part of the JVM", "java.lang.ClassLoader", "java.lang.Module", "java.lang.reflect.AccessibleObject",
                "java.lang.invoke.MethodHandle", "java.lang.invoke.MethodType", "java.lang.invoke.VarHandle",
                "java.security.ProtectionDomain", "java.lang.StackFrameInfo");
    }

    private static final ClassValue<Optional<String>> KIND_OF_CLASS = Classes.cache(Resources::kindOfClass);

    private Resources() {
    }

    /** Returns what the object is, such as "a thread"; null for plain data. */
    public static String kindOf(Object value) {
        if (value instanceof Buffer && ((Buffer) value).isDirect()) {
            return "native memory";
        }
        return value instanceof Answers.Replica ? null : KIND_OF_CLASS.get(value.getClass()).orElse(null);
    }

    static boolean isMock(Class<?> type) {
        return type.getName().contains("$MockitoMock") || type.getName().contains("$$EasyMock");
    }

    private static Optional<String> kindOfClass(Class<?> type) {
        String name = type.getName();
        if (Proxy.isProxyClass(type) || isMock(type) || name.matches(".*\\$(\\$EnhancerBy|ByteBuddy).*")) {
            return Optional.of("a mock or proxy");
        }
        return KINDS.containsKey(name) ? Optional.of(KINDS.get(name))
                : Stream.concat(Stream.of(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .filter(Objects::nonNull).map(KIND_OF_CLASS::get).filter(Optional::isPresent)
                        .map(Optional::get).findFirst();
    }

    private static void kind(String kind, String... classes) {
        for (String name : classes) {
            KINDS.put(name, kind);
        }
    }
}
