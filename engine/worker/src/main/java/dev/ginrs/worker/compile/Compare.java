package dev.ginrs.worker.compile;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.behaviour.code.Annotations;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.behaviour.code.Reflection;
import dev.ginrs.worker.runtime.ClassStore;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/** What differs between two compiles of some files, including what a change did to code that it did not touch. */
public final class Compare implements Operation {
    private static final int ACCESS = 0xFFFF;

    private Map<String, byte[]> original;
    private Map<String, byte[]> variant;
    /** The class folders of every module, where reflection on private members is looked for. */
    private List<String> mainFolders;
    private List<String> testFolders;

    private static final class Differences {
        /** The methods in both versions whose code differs, with that of their lambdas and local classes. */
        final List<MethodRef> methods = new ArrayList<>();
        /** Changed declarations that other code can notice, each as a clause. */
        final Set<String> declarations = new TreeSet<>();
        /** These are the methods of new private classes, which only the changed files can know, each as a clause. */
        final Set<String> overrides = new TreeSet<>();
        /** These are the private methods that have another signature, each as a clause. */
        final Set<String> signatures = new TreeSet<>();
        /** Source that was compiled against those declarations holds one of these simple names. */
        final Set<String> names = new TreeSet<>();

        void add(String verb, String declaration) {
            declarations.add("it " + verb + " " + declaration);
            names.add(declaration.replaceFirst("(\\.<init>)?\\(.*", "").replaceFirst(".*[ .$]", ""));
        }
    }

    /** All of a class or member but its code. */
    private static final class Declaration {
        final boolean isHidden;
        final List<Object> traits;

        Declaration(boolean isHidden, int access, List<AnnotationNode> annotations, Object... more) {
            this.isHidden = isHidden;
            this.traits = Arrays.asList(access & ACCESS, Annotations.describe(annotations), Arrays.asList(more));
        }
    }

    @Override
    public Differences run(Channel channel) {
        Fingerprints before = new Fingerprints(original);
        Fingerprints after = new Fingerprints(variant);
        Differences differences = new Differences();
        Map<String, Declaration> old = declarations(before);
        Map<String, Declaration> now = declarations(after);
        old.forEach((name, declaration) -> {
            if (!now.containsKey(name) && !declaration.isHidden) {
                differences.add("removes", name);
            } else if (now.containsKey(name) && !now.get(name).traits.equals(declaration.traits)) {
                differences.add("changes the declaration of", name);
            } else if (!now.containsKey(name) && name.contains("(")) {
                String start = name.substring(0, name.indexOf('(') + 1);
                if (now.keySet().stream().anyMatch(other -> other.startsWith(start) && !old.containsKey(other))) {
                    differences.signatures.add("it changes the signature of " + name);
                }
            }
        });
        now.forEach((name, declaration) -> {
            String owner = "the class " + name.replaceFirst("the method (.*)\\..*", "$1");
            boolean isAdded = !old.containsKey(name) && !declaration.isHidden;
            if (isAdded && !old.containsKey(owner) && now.containsKey(owner) && now.get(owner).isHidden) {
                differences.overrides.add("it adds " + name);
            } else if (isAdded) {
                differences.add("adds", name);
            }
        });
        ClassStore store = new ClassStore(mainFolders, testFolders);
        new Reflection(new Program(original, store), new Program(variant, store)).problems()
                .forEach(problem -> differences.declarations.add("it " + problem));
        for (ClassNode type : before.namedClasses()) {
            for (MethodNode method : type.methods) {
                String code = after.ofMethod(type.name, method.name, method.desc);
                if (!Fingerprints.isSynthetic(method.access) && code != null
                        && !code.equals(before.ofMethod(type.name, method.name, method.desc))) {
                    differences.methods.add(new MethodRef(type.name.replace('/', '.'), method.name, method.desc));
                }
            }
        }
        return differences;
    }

    private static Map<String, Declaration> declarations(Fingerprints classes) {
        Map<String, Declaration> all = new TreeMap<>();
        for (ClassNode type : classes.namedClasses()) {
            String owner = type.name.replace('/', '.');
            boolean hidden = type.innerClasses.stream()
                    .anyMatch(inner -> inner.name.equals(type.name) && Modifier.isPrivate(inner.access));
            all.put("the class " + owner, new Declaration(hidden, type.access, type.visibleAnnotations, type.superName,
                    type.interfaces, type.signature));
            for (FieldNode field : type.fields) {
                // A new instance field is new state, whoever can see it.
                boolean isConstant = Modifier.isPrivate(field.access) && Modifier.isStatic(field.access);
                if (!Fingerprints.isSynthetic(field.access)) {
                    all.put("the field " + owner + "." + field.name, new Declaration(hidden || isConstant,
                            field.access, field.visibleAnnotations, field.desc, field.signature, field.value));
                }
            }
            for (MethodNode method : type.methods) {
                // A method of a private class can still override one that others call.
                boolean isInternal = Modifier.isPrivate(method.access) || method.name.equals("<clinit>")
                        || hidden && !Modifier.isPublic(method.access);
                if (!Fingerprints.isSynthetic(method.access)) {
                    all.put(
                            "the method " + owner + "." + method.name + method.desc,
                            new Declaration(
                                    isInternal,
                                    method.access,
                                    method.visibleAnnotations,
                                    method.signature,
                                    method.exceptions,
                                    Annotations.describe(method.visibleParameterAnnotations),
                                    Annotations.describe(method.annotationDefault)));
                }
            }
        }
        return all;
    }
}
