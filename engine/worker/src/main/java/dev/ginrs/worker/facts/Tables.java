package dev.ginrs.worker.facts;

import dev.ginrs.worker.behaviour.code.ProjectSummary;
import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.UnionType;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Describes each type and symbol once, and gives it an index. */
final class Tables {
    private static final String OBJECT = "java.lang.Object";
    /** As javac prints one within a type. */
    private static final Pattern ANNOTATION = Pattern.compile("@[\\w.$]+(\\(.*?\\))?[ ,]");

    /** Every class among the types and their supertypes. */
    final Set<TypeElement> classes = new LinkedHashSet<>();

    private final Facts facts;
    private final Types types;
    private final Elements elements;
    private final ProjectSummary project;
    private final Map<TypeMirror, Integer> seenTypes = new IdentityHashMap<>();
    private final Map<String, Integer> typeIndices = new HashMap<>();
    private final Map<Element, Integer> symbolIndices = new HashMap<>();

    Tables(Facts facts, Types types, Elements elements, ProjectSummary project) {
        this.facts = facts;
        this.types = types;
        this.elements = elements;
        this.project = project;
    }

    int type(TypeMirror mirror) {
        Integer known = seenTypes.get(mirror);
        if (known != null) {
            return known;
        }
        Facts.Type type = new Facts.Type();
        type.kind = kindOf(mirror);
        type.erased = erased(mirror);
        String annotated = mirror.getKind().isPrimitive() ? type.erased : mirror.toString();
        type.text = ANNOTATION.matcher(annotated).replaceAll("");
        // Two type variables of one name differ in their bounds.
        int index = typeIndices.computeIfAbsent(annotated + ' ' + type.erased, key -> facts.types.size());
        seenTypes.put(mirror, index);
        if (index == facts.types.size()) {
            facts.types.add(type);
            complete(type, mirror);
        }
        return index;
    }

    private void complete(Facts.Type type, TypeMirror mirror) {
        if (mirror.getKind() == TypeKind.ARRAY) {
            type.element = type(((ArrayType) mirror).getComponentType());
            type.supertypes.add("java.lang.Cloneable");
            type.supertypes.add("java.io.Serializable");
        } else if (mirror.getKind() == TypeKind.DECLARED && mirror instanceof DeclaredType) {
            DeclaredType declared = (DeclaredType) mirror;
            declared.getTypeArguments().forEach(argument -> type.arguments.add(type(argument)));
            type.isInterface = declared.asElement().getKind().isInterface();
            type.isEnum = declared.asElement().getKind() == ElementKind.ENUM;
            type.isFinal = declared.asElement().getModifiers().contains(Modifier.FINAL);
            TypeElement element = (TypeElement) declared.asElement();
            type.isPlainBuffer = project.isPlainBuffer(name(element));
            type.isFunctional = type.isInterface && elements.isFunctionalInterface(element);
            type.pairsEqualsWithHash = element.getKind().isClass() && !name(element).equals(OBJECT)
                    && !element.getModifiers().contains(Modifier.ABSTRACT)
                    && declarer(element, "equals", 1) == declarer(element, "hashCode", 0);
        } else if (mirror.getKind() == TypeKind.UNION) {
            ((UnionType) mirror).getAlternatives().forEach(alternative -> type.arguments.add(type(alternative)));
        }
        for (TypeElement ancestor : ancestry(mirror)) {
            classes.add(ancestor);
            if (!name(ancestor).equals(type.erased) && !name(ancestor).equals(OBJECT)) {
                type.supertypes.add(name(ancestor));
            }
        }
    }

    /** The nearest of a class and its superclasses that declares a method. */
    private Element declarer(TypeElement start, String name, int parameters) {
        for (TypeElement type = start; type != null; type = (TypeElement) types.asElement(type.getSuperclass())) {
            for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
                if (method.getSimpleName().contentEquals(name) && method.getParameters().size() == parameters) {
                    return type;
                }
            }
        }
        return null;
    }

    /** The classes and interfaces that every value of a type is an instance of, nearest first. */
    Set<TypeElement> ancestry(TypeMirror mirror) {
        Set<TypeElement> found = new LinkedHashSet<>();
        Deque<TypeMirror> pending = new ArrayDeque<>();
        for (TypeMirror next = mirror; next != null; next = pending.poll()) {
            TypeKind kind = next.getKind();
            if (kind == TypeKind.INTERSECTION) {
                pending.addAll(((IntersectionType) next).getBounds());
            } else if (kind == TypeKind.TYPEVAR) {
                pending.add(((TypeVariable) next).getUpperBound());
            } else if (kind == TypeKind.WILDCARD && ((WildcardType) next).getExtendsBound() != null) {
                pending.add(((WildcardType) next).getExtendsBound());
            } else if (kind == TypeKind.DECLARED || kind == TypeKind.UNION) {
                TypeElement element = (TypeElement) ((DeclaredType) next).asElement();
                if (found.add(element)) {
                    pending.add(element.getSuperclass());
                    pending.addAll(element.getInterfaces());
                }
            }
        }
        return found;
    }

    private static String kindOf(TypeMirror mirror) {
        switch (mirror.getKind()) {
            case DECLARED:
            case INTERSECTION:
            case UNION:
                return "class";
            case TYPEVAR:
            case WILDCARD:
                return "variable";
            case ARRAY:
                return "array";
            case NULL:
                return "null";
            case VOID:
                return "void";
            default:
                return mirror.getKind().isPrimitive() ? "primitive" : "unknown";
        }
    }

    String erased(TypeMirror mirror) {
        switch (kindOf(mirror)) {
            case "array":
                return erased(((ArrayType) mirror).getComponentType()) + "[]";
            case "class":
            case "variable":
                Element element = types.asElement(types.erasure(mirror));
                return element instanceof TypeElement ? name((TypeElement) element) : OBJECT;
            default:
                return mirror.getKind().name().toLowerCase(Locale.ROOT);
        }
    }

    String name(TypeElement element) {
        return elements.getBinaryName(element).toString();
    }

    int symbol(Element element) {
        Integer known = symbolIndices.get(element);
        if (known != null) {
            return known;
        }
        Facts.Symbol symbol = new Facts.Symbol();
        symbol.kind = kindOf(element);
        symbol.name = element.getSimpleName().toString();
        symbol.owner = "";
        for (Element outer = element.getEnclosingElement(); outer != null; outer = outer.getEnclosingElement()) {
            if (outer instanceof TypeElement) {
                symbol.owner = name((TypeElement) outer);
                break;
            }
        }
        element.getModifiers().forEach(modifier -> symbol.modifiers.add(modifier.toString()));
        if (element instanceof ExecutableElement) {
            ExecutableElement method = (ExecutableElement) element;
            symbol.type = type(method.getReturnType());
            method.getParameters().forEach(parameter -> symbol.parameters.add(erased(parameter.asType())));
            symbol.varargs = method.isVarArgs();
            String signature = symbol.owner + "#" + symbol.name + "(" + String.join(",", symbol.parameters) + ")";
            Stream.of(Trait.values()).filter(trait -> trait.includes(signature)).forEach(symbol.traits::add);
            symbol.peers = peers(method);
            addAll(method.getThrownTypes(), symbol.thrown);
        } else {
            symbol.type = type(element.asType());
        }
        if (element instanceof VariableElement) {
            symbol.constant = Constants.tagged(((VariableElement) element).getConstantValue());
            symbol.switches = symbol.kind.equals("field") ? null : methods(element.asType(), this::isSwitch);
            symbol.questions = methods(element.asType(), this::isQuestion);
        }
        boolean needsClass = element.getKind() == ElementKind.CONSTRUCTOR
                || !symbol.kind.equals("type") && symbol.modifiers.contains("static") && symbol.constant == null;
        symbol.initialises = needsClass && project.initialiserReachesOut(symbol.owner);
        symbolIndices.put(element, facts.symbols.size());
        facts.symbols.add(symbol);
        return facts.symbols.size() - 1;
    }

    private List<String> peers(ExecutableElement method) {
        boolean isStatic = method.getModifiers().contains(Modifier.STATIC);
        return ancestry(method.getEnclosingElement().asType()).stream().filter(type -> !name(type).equals(OBJECT))
                .flatMap(type -> ElementFilter.methodsIn(type.getEnclosedElements()).stream())
                .filter(other -> other.getModifiers().contains(Modifier.STATIC) == isStatic
                        && other.getParameters().size() == method.getParameters().size()
                        && !other.getSimpleName().equals(method.getSimpleName())
                        && signature(other).equals(signature(method)))
                .map(other -> other.getSimpleName().toString()).distinct().sorted().collect(Collectors.toList());
    }

    private List<String> methods(TypeMirror type, Predicate<ExecutableElement> isWanted) {
        return type.getKind() != TypeKind.DECLARED ? null : ancestry(type).stream()
                .flatMap(each -> ElementFilter.methodsIn(each.getEnclosedElements()).stream()).filter(isWanted)
                .map(method -> method.getSimpleName().toString()).distinct().sorted().collect(Collectors.toList());
    }

    private boolean isSwitch(ExecutableElement method) {
        return method.getSimpleName().toString().startsWith("set") && method.getParameters().size() == 1
                && method.getParameters().get(0).asType().getKind() == TypeKind.BOOLEAN;
    }

    private boolean isQuestion(ExecutableElement method) {
        return method.getReturnType().getKind() == TypeKind.BOOLEAN && method.getParameters().isEmpty()
                && !method.getModifiers().contains(Modifier.PRIVATE);
    }

    private List<String> signature(ExecutableElement method) {
        return Stream.concat(Stream.of(method.getReturnType()), method.getParameters().stream().map(Element::asType))
                .map(this::erased).collect(Collectors.toList());
    }

    void addAll(List<? extends TypeMirror> mirrors, List<Integer> indices) {
        mirrors.forEach(mirror -> indices.add(type(mirror)));
    }

    private static String kindOf(Element element) {
        switch (element.getKind()) {
            case FIELD:
            case ENUM_CONSTANT:
                return "field";
            case PARAMETER:
            case EXCEPTION_PARAMETER:
                return "parameter";
            case METHOD:
                return "method";
            case CONSTRUCTOR:
                return "constructor";
            default:
                return element instanceof VariableElement ? "local" : "type";
        }
    }
}
