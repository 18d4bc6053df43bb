package dev.ginrs.worker.profile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Counts the work of the JDK and of libraries, wherever it is the same in every run and on every machine. */
final class OutsideWork implements ClassFileTransformer, Rewriting.Pass {
    /** These parts of the JDK work on data, rather than on classes, threads, files or the collector's state. */
    private static final String[] JDK = {
        "java/util/", "java/math/", "java/text/", "java/time/", "java/lang/String", "java/lang/AbstractStringBuilder",
        "java/lang/Character", "java/lang/Integer", "java/lang/Long", "java/lang/Double", "java/lang/Float",
        "java/lang/Throwable", "java/lang/Iterable", "java/io/Buffered", "java/io/ByteArray", "java/io/CharArray",
        "java/io/Data", "java/io/String", "java/io/InputStream", "java/io/OutputStream", "java/io/Reader",
        "java/io/Writer", "java/nio/Heap", "java/nio/ByteBuffer", "java/nio/CharBuffer", "java/nio/charset/Charset",
        "java/net/URI", "java/net/URLEncoder", "java/net/URLDecoder", "java/net/IDN", "sun/nio/cs/",
        "sun/security/provider/DigestBase", "sun/util/calendar/", "jdk/internal/math/", "sun/misc/FloatingDecimal",
        "com/sun/org/apache/",
    };
    private static final String[] CONCURRENT = {
        "java/util/concurrent/Concurrent", "java/util/concurrent/CopyOnWrite",
    };
    private static final String[] UNSTEADY = {
        "java/util/concurrent/", "java/util/jar/", "java/util/zip/", "java/util/logging/", "java/util/WeakHashMap",
        "java/util/ResourceBundle", "java/util/ServiceLoader", "java/util/Timer", "java/util/Base64$Decoder",
    };
    /** The worker itself and test libraries are left alone, as rewriting them would cost time and tell nothing. */
    private static final String[] TOOLS = {
        "dev/ginrs/", "org/junit/", "junit/", "org/testng/", "org/opentest4j/", "org/hamcrest/", "org/assertj/",
        "org/mockito/", "net/bytebuddy/", "org/objenesis/", "org/jacoco/", "jdk/", "sun/", "com/sun/",
    };

    private final ClassLoader system = ClassLoader.getSystemClassLoader();

    private OutsideWork() {
    }

    static void install(Instrumentation instrumentation, int exceptionWork) throws UnmodifiableClassException {
        Work.exception = exceptionWork;
        OutsideWork transformer = new OutsideWork();
        // A transformer is not shown the classes that it loads itself. A trial run loads them now, so that they are
        // rewritten below with all other loaded classes.
        try {
            Rewriting.attempt(new ClassReader(String.class.getName()), transformer, new HashMap<>());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        instrumentation.addTransformer(transformer, true);
        Class<?>[] loaded = instrumentation.getAllLoadedClasses();
        instrumentation.retransformClasses(Arrays.stream(loaded)
                .filter(type -> transformer.counts(type.getClassLoader(), type.getName().replace('.', '/')))
                .filter(type -> instrumentation.isModifiableClass(type) && !type.isSynthetic())
                .toArray(Class<?>[]::new));
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return owner != null && counts(loader, owner) ? Rewriting.of(owner, bytes, this) : null;
    }

    private boolean counts(ClassLoader loader, String owner) {
        if (loader == null) {
            return isAmong(owner, CONCURRENT) || isAmong(owner, JDK) && !isAmong(owner, UNSTEADY);
        }
        return loader == system && !isAmong(owner, TOOLS);
    }

    @Override
    public boolean apply(ClassNode type, Map<String, Integer> overflows) {
        Set<MethodNode> replaceable = Intrinsics.of(type);
        boolean isLibrary = !isAmong(type.name, JDK);
        boolean changed = false;
        for (MethodNode method : type.methods) {
            boolean hasCode = method.instructions.size() > 0;
            boolean fits = overflows.isEmpty() || !overflows.containsKey(method.name + method.desc);
            if (hasCode && fits && !method.name.equals("<clinit>") && !replaceable.contains(method)) {
                changed |= new WorkProbe(type.name, method).inLibrary(isLibrary).add(false);
            }
        }
        return changed;
    }

    private static boolean isAmong(String owner, String[] prefixes) {
        for (String prefix : prefixes) {
            if (owner.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
