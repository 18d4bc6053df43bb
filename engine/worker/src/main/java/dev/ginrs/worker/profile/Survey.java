package dev.ginrs.worker.profile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.compile.Fingerprints;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Lists the classes in some class files, with a digest of each method that includes the lambdas in it. */
public final class Survey implements Operation {
    private static final int DIGEST_LENGTH = 16;

    /** The paths of class files by their internal names, grouped by their top-level class. */
    private List<Map<String, String>> families;
    /** If this is false, a local or anonymous class is part of the method that holds it, as a lambda is. */
    private boolean namesLocalClasses;

    private static final class SurveyedClass {
        String name;
        String digest;
        boolean isLocal;
        String sourceFile;
        /** If the class cannot be read, this says why, and its digest is that of the whole file. */
        String unreadable;
        final List<SurveyedMethod> methods = new ArrayList<>();
    }

    private static final class SurveyedMethod {
        MethodRef reference;
        final List<String> parameters = new ArrayList<>();
        String digest;
        List<NestedCode.Held> held;
        /** In a local class, these are the method's first and last lines that have code. */
        int[] lines;
        String unreadable;
    }

    @Override
    public List<SurveyedClass> run(Channel channel) throws IOException {
        List<SurveyedClass> surveyed = new ArrayList<>();
        for (Map<String, String> paths : families) {
            Family family = new Family();
            for (Map.Entry<String, String> file : paths.entrySet()) {
                byte[] bytes = Files.readAllBytes(Paths.get(file.getValue()));
                try {
                    family.add(bytes);
                } catch (RuntimeException unknownFormat) {
                    SurveyedClass opaque = new SurveyedClass();
                    opaque.name = file.getKey().replace('/', '.');
                    opaque.digest = digest(bytes);
                    opaque.unreadable = unknownFormat.toString();
                    surveyed.add(opaque);
                }
            }
            surveyed.addAll(family.survey(namesLocalClasses));
        }
        return surveyed;
    }

    /** A top-level class and all classes within it. */
    private static final class Family {
        private final Map<String, byte[]> files = new HashMap<>();
        private final Map<String, ClassNode> compiled = new TreeMap<>();
        private LocalNames names;
        private Fingerprints fingerprints;
        private NestedCode nestedCode;

        void add(byte[] bytes) {
            ClassNode type = read(bytes, ClassReader.SKIP_DEBUG);
            // A new constant pool can push a method over the JVM's limit, which must show here and not for the family.
            written(type);
            compiled.put(type.name, type);
            files.put(type.name, bytes);
        }

        List<SurveyedClass> survey(boolean namesLocalClasses) {
            names = new LocalNames(namesLocalClasses ? compiled : Collections.emptyMap());
            boolean isRenamed = compiled.keySet().stream().anyMatch(name -> !names.map(name).equals(name));
            Map<String, ClassNode> classes = new TreeMap<>();
            Map<String, byte[]> renamed = new HashMap<>();
            compiled.forEach((name, type) -> {
                classes.put(names.map(name), isRenamed ? names.renamed(type) : type);
                renamed.put(name, isRenamed ? written(classes.get(names.map(name))) : files.get(name));
            });
            fingerprints = new Fingerprints(renamed);
            nestedCode = new NestedCode(classes, names);
            return classes.values().stream()
                    .filter(type -> (type.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_MODULE)) == 0)
                    .filter(type -> !NestedCode.isLocal(type.name, classes))
                    .map(this::survey).collect(Collectors.toList());
        }

        private SurveyedClass survey(ClassNode type) {
            SurveyedClass surveyed = new SurveyedClass();
            surveyed.name = type.name.replace('/', '.');
            surveyed.digest = digest(withoutCode(type));
            surveyed.isLocal = !compiled.containsKey(type.name);
            ClassNode withLines = surveyed.isLocal ? read(files.get(names.original(type.name)), 0) : type;
            surveyed.sourceFile = withLines.sourceFile;
            for (int index = 0; index < type.methods.size(); index++) {
                MethodNode method = type.methods.get(index);
                if (Counters.isCounted(type, method) && !Counters.isLambda(method)) {
                    SurveyedMethod member = survey(type, method);
                    member.lines = linesOf(withLines.methods.get(index));
                    surveyed.methods.add(member);
                }
            }
            return surveyed;
        }

        private SurveyedMethod survey(ClassNode type, MethodNode method) {
            SurveyedMethod member = new SurveyedMethod();
            member.reference = names.reference(type.name, method);
            for (Type parameter : Type.getArgumentTypes(method.desc)) {
                member.parameters.add(parameter.getClassName().replaceFirst(".*[.$]", ""));
            }
            try {
                String code = method.access + fingerprints.ofMethod(type.name, method.name, method.desc);
                member.digest = digest(code.getBytes(StandardCharsets.UTF_8));
            } catch (RuntimeException failure) {
                member.digest = digest(files.get(names.original(type.name)));
                member.unreadable = failure.toString();
            }
            member.held = nestedCode.of(type, method);
            return member;
        }
    }

    /** Returns null for a constructor or initialiser, since javac may have written it. */
    private static int[] linesOf(MethodNode method) {
        IntSummaryStatistics lines = Arrays.stream(method.instructions.toArray())
                .filter(LineNumberNode.class::isInstance).mapToInt(node -> ((LineNumberNode) node).line)
                .summaryStatistics();
        return lines.getCount() == 0 || method.name.startsWith("<") ? null : new int[] {lines.getMin(), lines.getMax()};
    }

    private static ClassNode read(byte[] bytes, int flags) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, flags | ClassReader.SKIP_FRAMES);
        return type;
    }

    private static byte[] written(ClassNode type) {
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static byte[] withoutCode(ClassNode type) {
        ClassNode rest = new ClassNode();
        type.accept(rest);
        rest.methods.removeIf(method -> method.instructions.size() > 0);
        rest.fields.removeIf(field -> (field.access & Opcodes.ACC_SYNTHETIC) != 0);
        rest.innerClasses.clear();
        rest.nestMembers = null;
        rest.permittedSubclasses = null;
        return written(rest);
    }

    private static String digest(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString().replace("-", "").substring(0, DIGEST_LENGTH);
    }
}
