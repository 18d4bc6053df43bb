package dev.ginrs.worker.facts;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.util.JavacTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.Elements;

/** The members of the classes that a file uses, as the engine's {@code source::members} reads them. */
final class Members {
    private final Map<String, Declared> classes = new HashMap<>();
    private final Set<String> imported = new HashSet<>();

    /** Lists only members that share a name with one of the file's symbols. */
    Members(JavacTask task, CompilationUnitTree unit, Facts facts, Tables tables) {
        Elements elements = task.getElements();
        Set<String> names = facts.symbols.stream().map(symbol -> symbol.name).collect(Collectors.toSet());
        Set<TypeElement> used = new HashSet<>(tables.classes);
        used.add(elements.getTypeElement("java.lang.Object"));
        for (TypeElement type : used) {
            Declared declared = new Declared();
            type.getEnclosedElements().stream().filter(member -> names.contains(member.getSimpleName().toString()))
                    .forEach(member -> declared.add(member, tables));
            classes.put(tables.name(type), declared);
        }
        unit.getImports().stream().filter(ImportTree::isStatic)
                .forEach(line -> addImport((MemberSelectTree) line.getQualifiedIdentifier(), elements, names));
    }

    private void addImport(MemberSelectTree name, Elements elements, Set<String> allNames) {
        if (!name.getIdentifier().contentEquals("*")) {
            imported.add(name.getIdentifier().toString());
            return;
        }
        TypeElement owner = elements.getTypeElement(name.getExpression().toString());
        if (owner == null) {
            imported.addAll(allNames);
        } else {
            elements.getAllMembers(owner).stream().filter(Members::isStatic)
                    .forEach(member -> imported.add(member.getSimpleName().toString()));
        }
    }

    private static boolean isStatic(Element member) {
        return member.getModifiers().contains(Modifier.STATIC);
    }

    private static final class Declared {
        private final Set<String> fields = new HashSet<>();
        private final Map<String, List<Signature>> methods = new HashMap<>();

        void add(Element member, Tables tables) {
            String name = member.getSimpleName().toString();
            if (member instanceof ExecutableElement) {
                methods.computeIfAbsent(name, key -> new ArrayList<>())
                        .add(new Signature((ExecutableElement) member, tables));
            } else {
                fields.add(name);
            }
        }
    }

    private static final class Signature {
        private final List<String> parameters;
        private final boolean varargs;
        private final boolean isStatic;
        private final boolean isGeneric;

        Signature(ExecutableElement method, Tables tables) {
            parameters = method.getParameters().stream().map(parameter -> tables.erased(parameter.asType()))
                    .collect(Collectors.toList());
            varargs = method.isVarArgs();
            isStatic = isStatic(method);
            isGeneric = !method.getTypeParameters().isEmpty();
        }
    }
}
