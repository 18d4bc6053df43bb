package dev.ginrs.worker.profile;

import dev.ginrs.worker.MethodRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;

/** Adds counters to a class. A method that would grow too large is left out and listed, and the rest are counted. */
public final class Rewriting {
    private static final int MOST_OVERFLOWS = 2;
    private static final List<MethodRef> UNCOUNTED = new ArrayList<>();

    /** Changes a class that was read with expanded frames. */
    public interface Pass {
        /**
         * Returns whether anything changed. {@code overflows} tells how often each method has grown too large, by its
         * name and descriptor.
         */
        boolean apply(ClassNode type, Map<String, Integer> overflows);
    }

    private Rewriting() {
    }

    /** Returns the new class file, or null if the class stays as it is. */
    public static byte[] of(String name, byte[] bytes, Pass pass) {
        Map<String, Integer> overflows = new HashMap<>();
        while (true) {
            try {
                return attempt(new ClassReader(bytes), pass, overflows);
            } catch (MethodTooLargeException e) {
                String method = e.getMethodName() + e.getDescriptor();
                overflows.put(method, overflows.getOrDefault(method, 0) + 1);
                if (overflows.get(method) > MOST_OVERFLOWS) {
                    break;
                }
                leaveUncounted(name, e.getMethodName(), e.getDescriptor());
            } catch (RuntimeException unknownFormat) {
                break;
            }
        }
        leaveUncounted(name, "", "");
        return null;
    }

    static byte[] attempt(ClassReader reader, Pass pass, Map<String, Integer> overflows) {
        ClassNode type = new ClassNode();
        reader.accept(type, ClassReader.EXPAND_FRAMES);
        if (!pass.apply(type, overflows)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(reader, 0);
        type.accept(writer);
        return writer.toByteArray();
    }

    /** Lists the methods whose work is not counted. One without a name stands for its whole class. */
    static synchronized List<MethodRef> uncounted() {
        return new ArrayList<>(UNCOUNTED);
    }

    static synchronized void leaveUncounted(String owner, String method, String descriptor) {
        UNCOUNTED.add(new MethodRef(owner.replace('/', '.'), method, descriptor));
    }
}
