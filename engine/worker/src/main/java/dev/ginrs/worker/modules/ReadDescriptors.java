package dev.ginrs.worker.modules;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.watch.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.tree.ModuleNode;

/** What some module-info.class files require and provide, together. */
public final class ReadDescriptors implements Operation {
    private List<String> files;

    private static final class Descriptor {
        final List<String> requires = new ArrayList<>();
        final Map<String, List<String>> provides = new TreeMap<>();
    }

    @Override
    public Descriptor run(Channel channel) throws IOException {
        Descriptor all = new Descriptor();
        for (String file : files) {
            ModuleNode module = Code.read(Files.readAllBytes(Paths.get(file)), 0).module;
            if (module != null && module.requires != null) {
                module.requires.forEach(required -> all.requires.add(required.module));
            }
            if (module != null && module.provides != null) {
                module.provides.forEach(provided -> provided.providers.forEach(provider -> all.provides
                        .computeIfAbsent(provided.service.replace('/', '.'), key -> new ArrayList<>())
                        .add(provider.replace('/', '.'))));
            }
        }
        return all;
    }
}
