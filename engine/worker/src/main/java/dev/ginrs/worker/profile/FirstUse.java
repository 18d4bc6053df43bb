package dev.ginrs.worker.profile;

import dev.ginrs.worker.profile.taps.Node;
import dev.ginrs.worker.profile.taps.Taps;
import dev.ginrs.worker.runtime.ProjectLoader;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodNode;

/**
 * Keeps the cost of what happens only once (loading, linking, static initialisers) from being charged to whichever
 * method happens to run first. The bytes of stack traces are left out too, since they depend on the stack's depth.
 */
final class FirstUse implements ClassFileTransformer {
    private static final String LOADER = "java/lang/ClassLoader";
    private static final String LINKER = "java/lang/invoke/MethodHandleNatives";
    private static final String AGENT = "sun/instrument/InstrumentationImpl";
    private static final String THROWABLE = "java/lang/Throwable";

    private final ClassLoader system = ClassLoader.getSystemClassLoader();
    private final ClassLoader platform = system.getParent();

    static void install(Instrumentation instrumentation) throws ClassNotFoundException, UnmodifiableClassException {
        // The probes' own classes must be ready before any loader calls them.
        Node caller = Taps.current();
        caller.enterAside().exit(caller, 0, 0);
        instrumentation.addTransformer(new FirstUse(), true);
        instrumentation.retransformClasses(ClassLoader.class, Throwable.class, instrumentation.getClass(),
                Class.forName(LINKER.replace('/', '.')));
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        // Any other loader might not see the probes.
        boolean isKnown = loader == null || loader == system || loader == platform || loader instanceof ProjectLoader;
        if (!isKnown || owner == null || owner.startsWith("dev/ginrs/")) {
            return null;
        }
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, 0);
        Rewriter rewriter = new Rewriter(writer, owner, reader.readUnsignedShort(6));
        reader.accept(rewriter, ClassReader.EXPAND_FRAMES);
        return rewriter.changed ? writer.toByteArray() : null;
    }

    private static final class Rewriter extends ClassVisitor {
        private final String owner;
        private final int version;
        private boolean changed;

        Rewriter(ClassVisitor next, String owner, int version) {
            super(Opcodes.ASM9, next);
            this.owner = owner;
            this.version = version;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, type, generic, thrown);
            boolean fillsTrace = owner.equals(THROWABLE) && name.equals("fillInStackTrace");
            if ((access & Opcodes.ACC_NATIVE) != 0 || !fillsTrace && !happensOnce(name, type)) {
                return next;
            }
            changed = true;
            return new MethodNode(Opcodes.ASM9, access, name, type, generic, thrown) {
                @Override
                public void visitEnd() {
                    new Probe(this, version).enterBy(fillsTrace ? "enterUnmetered" : "enterAside");
                    accept(next);
                }
            };
        }

        private boolean happensOnce(String name, String type) {
            return name.equals("<clinit>")
                    || owner.equals(LOADER) && name.equals("loadClass") && type.startsWith("(Ljava/lang/String;)")
                    || owner.equals(AGENT) && name.equals("transform")
                    || owner.equals(LINKER) && (name.startsWith("link") || name.equals("findMethodHandleType"));
        }
    }
}
