package dev.ginrs.worker.profile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.compile.Fingerprints;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The classes among some files, with a digest of each method and the lambdas and local classes that it holds. */
public final class Survey implements Operation {
    private static final int DIGEST_LENGTH = 16;

    /** Class files, grouped by their top-level class. */
    private List<List<String>> families;

    private static final class SurveyedClass {
        String name;
        String digest;
        final List<SurveyedMethod> methods = new ArrayList<>();
    }

    private static final class SurveyedMethod {
        MethodRef reference;
        final List<String> parameters = new ArrayList<>();
        String digest;
        List<Holdings.Held> held;
    }

    @Override
    public Object run(Channel channel) throws IOException {
        List<SurveyedClass> surveyed = new ArrayList<>();
        for (List<String> family : families) {
            Map<String, byte[]> files = new HashMap<>();
            Map<String, ClassNode> classes = new TreeMap<>();
            for (String name : family) {
                Path path = Paths.get(name);
                files.put(name, Files.readAllBytes(path));
                ClassNode type = new ClassNode();
                new ClassReader(files.get(name)).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                classes.put(type.name, type);
            }
            Fingerprints fingerprints = new Fingerprints(files);
            Holdings holdings = new Holdings(classes);
            for (ClassNode type : classes.values()) {
                if (!holdings.isLocal(type.name) && (type.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_MODULE)) == 0) {
                    surveyed.add(survey(type, fingerprints, holdings));
                }
            }
        }
        return surveyed;
    }

    private static SurveyedClass survey(ClassNode type, Fingerprints fingerprints, Holdings holdings) {
        SurveyedClass surveyed = new SurveyedClass();
        surveyed.name = type.name.replace('/', '.');
        surveyed.digest = digest(withoutCode(type));
        for (MethodNode method : type.methods) {
            if (Counters.isCounted(type, method) && !Counters.isLambda(method)) {
                SurveyedMethod member = new SurveyedMethod();
                member.reference = new MethodRef(surveyed.name, method.name, method.desc);
                for (Type parameter : Type.getArgumentTypes(method.desc)) {
                    member.parameters.add(parameter.getClassName().replaceFirst(".*[.$]", ""));
                }
                String code = method.access + fingerprints.ofMethod(type.name, method.name, method.desc);
                member.digest = digest(code.getBytes(StandardCharsets.UTF_8));
                member.held = holdings.of(type, method);
                surveyed.methods.add(member);
            }
        }
        return surveyed;
    }

    private static byte[] withoutCode(ClassNode type) {
        ClassNode rest = new ClassNode();
        type.accept(rest);
        rest.methods.removeIf(method -> method.instructions.size() > 0);
        rest.fields.removeIf(field -> (field.access & Opcodes.ACC_SYNTHETIC) != 0);
        rest.innerClasses.clear();
        rest.nestMembers = null;
        rest.permittedSubclasses = null;
        ClassWriter writer = new ClassWriter(0);
        rest.accept(writer);
        return writer.toByteArray();
    }

    private static String digest(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString().replace("-", "").substring(0, DIGEST_LENGTH);
    }
}
