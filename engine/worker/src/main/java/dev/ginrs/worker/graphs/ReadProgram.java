package dev.ginrs.worker.graphs;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.watch.Code;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Describes class files, down to each call and each use of a field. */
public final class ReadProgram implements Operation {
    private List<String> files;
    /** The program's own folder comes first. */
    private List<String> classpath;
    private final transient Map<String, Set<String>> ancestors = new HashMap<>();
    private final transient Set<String> missing = new TreeSet<>();

    private static final class Program {
        final List<ProgramClass> classes = new ArrayList<>();
    }

    private static final class ProgramClass {
        String name;
        /** The superclass comes first. */
        List<String> supertypes;
        /** These are all its supertypes, those of libraries and of the JDK too. */
        Set<String> ancestors;
        boolean isComplete;
        boolean isAbstract;
        boolean isInterface;
        boolean isPublic;
        List<String> fields;
        List<ProgramMethod> methods;
    }

    @Override
    public Program run(Channel channel) throws IOException {
        URL[] urls = new URL[classpath.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(classpath.get(i)).toURI().toURL();
        }
        Program program = new Program();
        try (URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent())) {
            for (String file : files) {
                program.classes.add(describe(Code.readBare(Files.readAllBytes(Paths.get(file))), loader));
            }
        }
        return program;
    }

    private ProgramClass describe(ClassNode node, ClassLoader loader) {
        ProgramClass type = new ProgramClass();
        type.name = node.name.replace('/', '.');
        type.supertypes = supertypes(node.superName, node.interfaces.toArray(new String[0]));
        type.ancestors = ancestorsOf(type.name, loader);
        type.isComplete = Collections.disjoint(type.ancestors, missing);
        type.isAbstract = (node.access & Opcodes.ACC_ABSTRACT) != 0;
        type.isInterface = (node.access & Opcodes.ACC_INTERFACE) != 0;
        type.isPublic = (node.access & Opcodes.ACC_PUBLIC) != 0;
        type.fields = Lists.map(node.fields, field -> field.name);
        type.methods = Lists.map(node.methods, ProgramMethod::new);
        return type;
    }

    private Set<String> ancestorsOf(String name, ClassLoader loader) {
        if (ancestors.putIfAbsent(name, new TreeSet<>()) == null) {
            try (InputStream file = loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file == null) {
                    missing.add(name);
                    return ancestors.get(name);
                }
                ClassReader header = new ClassReader(file);
                for (String parent : supertypes(header.getSuperName(), header.getInterfaces())) {
                    ancestors.get(name).add(parent);
                    ancestors.get(name).addAll(ancestorsOf(parent, loader));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return ancestors.get(name);
    }

    private static List<String> supertypes(String parent, String[] interfaces) {
        List<String> names = new ArrayList<>();
        if (parent != null) {
            names.add(parent);
        }
        Collections.addAll(names, interfaces);
        return Lists.map(names, name -> name.replace('/', '.'));
    }
}
