package dev.ginrs.worker.modules;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ModuleVisitor;
import org.objectweb.asm.Opcodes;

/** What some module-info.class files require and provide, together. */
public final class ReadDescriptors implements Operation {
    private List<String> files;

    private static final class Descriptor {
        final List<String> requires = new ArrayList<>();
        final Map<String, List<String>> provides = new TreeMap<>();
    }

    @Override
    public Object run(Channel channel) throws IOException {
        Descriptor all = new Descriptor();
        ModuleVisitor collector = new ModuleVisitor(Opcodes.ASM9) {
            @Override
            public void visitRequire(String module, int access, String version) {
                all.requires.add(module);
            }

            @Override
            public void visitProvide(String service, String... providers) {
                for (String provider : providers) {
                    all.provides.computeIfAbsent(service.replace('/', '.'), key -> new ArrayList<>())
                            .add(provider.replace('/', '.'));
                }
            }
        };
        for (String file : files) {
            new ClassReader(Files.readAllBytes(Paths.get(file))).accept(new ClassVisitor(Opcodes.ASM9) {
                @Override
                public ModuleVisitor visitModule(String name, int access, String version) {
                    return collector;
                }
            }, 0);
        }
        return all;
    }
}
