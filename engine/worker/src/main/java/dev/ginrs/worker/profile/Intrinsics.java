package dev.ginrs.worker.profile;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the JDK methods that the JIT replaces by machine code. They are not counted, since a count in them would depend
 * on when the JIT gets to them.
 */
final class Intrinsics {
    /** The intrinsics of other classes call these methods, or are handed them. */
    private static final List<String> HELPERS = Arrays.asList("java/lang/StringUTF16.inflate",
            "java/util/DualPivotQuicksort.insertionSort", "java/util/DualPivotQuicksort.mixedInsertionSort",
            "java/util/DualPivotQuicksort.partitionDualPivot", "java/util/DualPivotQuicksort.partitionSinglePivot");
    /** These are listed because Java 8 has no annotation for its intrinsics. */
    private static final List<String> OF_JAVA_8 = Arrays.asList(
            "java/lang/String.equals", "java/lang/String.compareTo",
            "java/lang/String.indexOf", "java/util/Arrays.equals", "java/util/Arrays.copyOf",
            "java/util/Arrays.copyOfRange", "java/lang/Integer.bitCount", "java/lang/Long.bitCount",
            "java/lang/Integer.numberOfLeadingZeros", "java/lang/Long.numberOfLeadingZeros",
            "java/lang/Integer.numberOfTrailingZeros", "java/lang/Long.numberOfTrailingZeros",
            "java/math/BigInteger.multiplyToLen", "java/math/BigInteger.implSquareToLen",
            "java/math/BigInteger.implMulAdd", "java/math/BigInteger.implMontgomeryMultiply",
            "java/math/BigInteger.implMontgomerySquare", "sun/nio/cs/ISO_8859_1$Encoder.encodeISOArray",
            "sun/security/provider/DigestBase.implCompressMultiBlock");
    private static final boolean IS_JAVA_8 = System.getProperty("java.specification.version").startsWith("1.");

    private Intrinsics() {
    }

    /** Returns the intrinsics of a class, and the methods of that class that they call. */
    static Set<MethodNode> of(ClassNode type) {
        Set<MethodNode> found = new HashSet<>();
        for (MethodNode method : type.methods) {
            String name = type.name + "." + method.name;
            if (isMarked(method) || HELPERS.contains(name) || IS_JAVA_8 && OF_JAVA_8.contains(name)) {
                add(type, method, found);
            }
        }
        return found;
    }

    private static boolean isMarked(MethodNode method) {
        if (method.visibleAnnotations != null) {
            for (AnnotationNode annotation : method.visibleAnnotations) {
                if (annotation.desc.endsWith("IntrinsicCandidate;")) {
                    return true;
                }
            }
        }
        return false;
    }

    private static void add(ClassNode type, MethodNode method, Set<MethodNode> found) {
        if (!found.add(method)) {
            return;
        }
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof MethodInsnNode && ((MethodInsnNode) instruction).owner.equals(type.name)) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                for (MethodNode callee : type.methods) {
                    if (callee.name.equals(call.name) && callee.desc.equals(call.desc)) {
                        add(type, callee, found);
                    }
                }
            }
        }
    }
}
