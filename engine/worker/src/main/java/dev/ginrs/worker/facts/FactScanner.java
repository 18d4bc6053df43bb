package dev.ginrs.worker.facts;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import dev.ginrs.worker.behaviour.code.ProjectSummary;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Collects the facts of an attributed file. */
final class FactScanner {
    private static final List<String> COLLECTIONS =
            Arrays.asList("java.util.Collection", "java.util.List", "java.util.Set", "java.util.Map");

    private final Facts facts = new Facts();
    private final Map<Tree, Object> constants = new IdentityHashMap<>();
    private final JavacTask task;
    private final Trees trees;
    private final Tables tables;
    private final CompilationUnitTree unit;
    private final ProjectSummary project;
    private final int[] byteOffsets;

    FactScanner(JavacTask task, CompilationUnitTree unit, String text, ProjectSummary project) {
        this.task = task;
        this.project = project;
        this.unit = unit;
        trees = Trees.instance(task);
        tables = new Tables(facts, task.getTypes(), task.getElements(), project);
        byteOffsets = byteOffsets(text);
    }

    /** javac counts UTF-16 units, and the engine UTF-8 bytes. */
    private static int[] byteOffsets(String text) {
        int[] offsets = new int[text.length() + 1];
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            offsets[i + 1] = offsets[i] + (unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3);
        }
        return offsets;
    }

    Facts describe() {
        facts.jdk = SourceVersion.latest().ordinal();
        for (TreePath path : childrenFirst()) {
            Tree tree = path.getLeaf();
            Facts.Range range = range(tree);
            if (range == null) {
                continue;
            }
            if (tree instanceof ClassTree || tree instanceof MethodTree || tree instanceof VariableTree) {
                declaration(path, range);
            } else if (tree instanceof ExpressionTree) {
                expression(path, range);
            }
        }
        constants.values().stream().distinct().filter(Constants::isPattern).map(String.class::cast)
                .forEach(facts.patterns::add);
        facts.members = new Members(task, unit, facts, tables);
        facts.elsewhere = project;
        facts.overridden = project.overridden(this::withSupertypes);
        return facts;
    }

    private Deque<TreePath> childrenFirst() {
        Deque<TreePath> ordered = new ArrayDeque<>();
        Deque<TreePath> pending = new ArrayDeque<>();
        TreeScanner<Void, TreePath> children = new TreeScanner<Void, TreePath>() {
            @Override
            public Void scan(Tree child, TreePath parent) {
                if (child != null) {
                    pending.push(new TreePath(parent, child));
                }
                return null;
            }
        };
        for (TreePath path = new TreePath(unit); path != null; path = pending.poll()) {
            ordered.push(path);
            path.getLeaf().accept(children, path);
        }
        return ordered;
    }

    /** Null for what javac generated. */
    private Facts.Range range(Tree tree) {
        int start = (int) trees.getSourcePositions().getStartPosition(unit, tree);
        int end = (int) trees.getSourcePositions().getEndPosition(unit, tree);
        boolean written = start >= 0 && end > start && end < byteOffsets.length;
        return written ? new Facts.Range(byteOffsets[start], byteOffsets[end]) : null;
    }

    private void declaration(TreePath path, Facts.Range range) {
        Element element = trees.getElement(path);
        if (element == null) {
            return;
        }
        int symbol = tables.symbol(element);
        facts.symbols.get(symbol).site = range;
        if (element instanceof TypeElement) {
            facts.classes.add(declared((TypeElement) element, range));
        }
    }

    private Facts.Declared declared(TypeElement element, Facts.Range range) {
        Facts.Declared declared = new Facts.Declared();
        declared.name = tables.name(element);
        declared.site = range;
        declared.comparedByIdentity = project.comparedByIdentity(declared.name);
        declared.type = tables.type(element.asType());
        for (TypeElement ancestor : tables.ancestry(element.asType())) {
            if (ancestor.equals(element)) {
                continue;
            }
            for (Element member : ancestor.getEnclosedElements()) {
                if (!member.getModifiers().contains(Modifier.PRIVATE)) {
                    List<String> names =
                            member instanceof ExecutableElement ? declared.inheritedMethods : declared.inherited;
                    names.add(member.getSimpleName().toString());
                }
            }
            boolean isLibrary = project.isLibrary(tables.name(ancestor));
            declared.extendsLibrary |= isLibrary;
            declared.mayRunEarly |=
                    isLibrary ? mayHaveInitialiser(ancestor) : project.initialiserReachesOut(tables.name(ancestor));
        }
        return declared;
    }

    private static boolean mayHaveInitialiser(TypeElement type) {
        return type.getKind().isClass() || ElementFilter.fieldsIn(type.getEnclosedElements()).stream()
                .anyMatch(field -> field.getConstantValue() == null);
    }

    /** A class that only another module can see may be any collection. */
    private List<String> withSupertypes(String name) {
        TypeElement type = task.getElements().getTypeElement(name.replace('$', '.'));
        if (type == null) {
            return name.startsWith("java.") ? Collections.emptyList() : COLLECTIONS;
        }
        return tables.ancestry(type.asType()).stream().map(tables::name).collect(Collectors.toList());
    }

    private void expression(TreePath path, Facts.Range range) {
        Tree tree = path.getLeaf();
        TypeMirror type = trees.getTypeMirror(path);
        if (type == null || type.getKind() == TypeKind.PACKAGE || type.getKind() == TypeKind.ERROR) {
            return;
        }
        Facts.Expression expression = new Facts.Expression();
        expression.range = range;
        Element element = tree instanceof LambdaExpressionTree ? implemented(type) : trees.getElement(path);
        if (element != null) {
            expression.symbol = tables.symbol(element);
        }
        if (type.getKind() != TypeKind.EXECUTABLE) {
            expression.type = tables.type(type);
            constants.put(tree, constant(path, element, type));
            expression.constant = Constants.tagged(constants.get(tree));
        }
        List<? extends TypeMirror> thrown = thrown(path, element);
        if (thrown != null && !thrown.isEmpty()) {
            expression.thrown = new ArrayList<>();
            tables.addAll(thrown, expression.thrown);
        }
        facts.expressions.add(expression);
    }

    /** The abstract method of a functional interface. */
    private Element implemented(TypeMirror type) {
        TypeElement object = task.getElements().getTypeElement("java.lang.Object");
        for (TypeElement ancestor : tables.ancestry(type)) {
            for (ExecutableElement method : ElementFilter.methodsIn(ancestor.getEnclosedElements())) {
                if (method.getModifiers().contains(Modifier.ABSTRACT)
                        && ElementFilter.methodsIn(object.getEnclosedElements()).stream()
                                .noneMatch(other -> task.getElements().overrides(method, other, ancestor))) {
                    return method;
                }
            }
        }
        return null;
    }

    private List<? extends TypeMirror> thrown(TreePath path, Element element) {
        if (path.getLeaf() instanceof MethodInvocationTree) {
            Tree select = ((MethodInvocationTree) path.getLeaf()).getMethodSelect();
            TypeMirror method = trees.getTypeMirror(new TreePath(path, select));
            return method instanceof ExecutableType ? ((ExecutableType) method).getThrownTypes() : null;
        }
        boolean creates = path.getLeaf().getKind() == Tree.Kind.NEW_CLASS && element instanceof ExecutableElement;
        return creates ? ((ExecutableElement) element).getThrownTypes() : null;
    }

    private Object constant(TreePath path, Element element, TypeMirror type) {
        Tree tree = path.getLeaf();
        TypeKind kind = type.getKind();
        if (tree instanceof LiteralTree) {
            return ((LiteralTree) tree).getValue();
        } else if (tree instanceof ParenthesizedTree) {
            return constants.get(((ParenthesizedTree) tree).getExpression());
        } else if (tree instanceof UnaryTree) {
            return Constants.unary(tree.getKind(), constants.get(((UnaryTree) tree).getExpression()), kind);
        } else if (tree instanceof BinaryTree) {
            Object left = constants.get(((BinaryTree) tree).getLeftOperand());
            return Constants.binary(tree.getKind(), left, constants.get(((BinaryTree) tree).getRightOperand()), kind);
        } else if (kind == TypeKind.DECLARED && !"java.lang.String".equals(facts.types.get(tables.type(type)).erased)) {
            return null;
        } else if (tree instanceof TypeCastTree) {
            return Constants.cast(constants.get(((TypeCastTree) tree).getExpression()), kind);
        } else if (tree instanceof ConditionalExpressionTree) {
            ConditionalExpressionTree choice = (ConditionalExpressionTree) tree;
            Object condition = constants.get(choice.getCondition());
            Object first = constants.get(choice.getTrueExpression());
            Object second = constants.get(choice.getFalseExpression());
            boolean known = condition != null && first != null && second != null;
            return known ? Constants.cast((Boolean) condition ? first : second, kind) : null;
        }
        return element instanceof VariableElement && isPlainName(path)
                ? ((VariableElement) element).getConstantValue() : null;
    }

    /** In {@code make().SIZE} the field is constant, but the expression is not. */
    private boolean isPlainName(TreePath path) {
        if (!(path.getLeaf() instanceof MemberSelectTree)) {
            return path.getLeaf().getKind() == Tree.Kind.IDENTIFIER;
        }
        Tree qualifier = ((MemberSelectTree) path.getLeaf()).getExpression();
        return trees.getElement(new TreePath(path, qualifier)) instanceof TypeElement;
    }
}
