package dev.ginrs.worker.compile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.watch.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** The methods of a class file that stand in its source, with what it takes to find them there. */
public final class ListMethods implements Operation {
    private String path;

    private static final class CompiledMethod {
        MethodRef reference;
        /** Simple names of the erased types. */
        final List<String> parameters = new ArrayList<>();
        /** The last line that code stands on, which lies in the body even for a constructor; 0 when unknown. */
        int line;
    }

    @Override
    public List<CompiledMethod> run(Channel channel) throws IOException {
        ClassNode type = Code.read(Files.readAllBytes(Paths.get(path)), ClassReader.SKIP_FRAMES);
        List<CompiledMethod> members = new ArrayList<>();
        for (MethodNode method : type.methods) {
            if (Fingerprints.isSynthetic(method.access)) {
                continue;
            }
            CompiledMethod member = new CompiledMethod();
            member.reference = new MethodRef(type.name.replace('/', '.'), method.name, method.desc);
            for (Type parameter : Type.getArgumentTypes(method.desc)) {
                member.parameters.add(parameter.getClassName().replaceFirst(".*[.$]", ""));
            }
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof LineNumberNode) {
                    member.line = ((LineNumberNode) instruction).line;
                }
            }
            members.add(member);
        }
        return members;
    }
}
