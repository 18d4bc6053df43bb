package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.Conclusion;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.inputs.Stub;
import dev.ginrs.worker.behaviour.run.Description;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.inputs.Container;
import dev.ginrs.worker.inputs.Types;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a script as Java: for a message, and as the body of a test. */
final class ScriptSource {
    private static final List<Class<?>> EXACT_TYPES = Arrays.asList(int.class, long.class, char.class, boolean.class);

    private final Script script;
    private final ClassLoader loader;
    private final Boundary boundary;
    private final Map<String, String> imports = new TreeMap<>();
    private final List<String> expressions = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    /** It holds an object that was copied from a test, for which there is no source. */
    private boolean isIncomplete;

    ScriptSource(Script script, ClassLoader loader, Boundary boundary) {
        this.script = script;
        this.loader = loader;
        this.boundary = boundary;
        for (Recipe step : script.steps) {
            expressions.add(expression(step));
            String word = typeOf(step).getSimpleName().replace("[]", "s").replaceAll("^[A-Z]+(?=[A-Z][a-z])", "");
            names.add(Character.toLowerCase(word.charAt(0)) + word.substring(1) + (names.size() + 1));
        }
    }

    String text() {
        return script.setting.text
                + IntStream.range(0, script.length()).mapToObj(this::statement).collect(Collectors.joining(" "));
    }

    /** Returns a test that passes where a script does what it did in a run, or null if none can be written. */
    Conclusion.Test test(Run run) {
        int last = script.length() - 1;
        List<String> lines = new ArrayList<>(
                script.setting.text.isEmpty() ? Collections.emptyList() : Arrays.asList(script.setting.text.trim()));
        for (int i = 0; i <= last; i++) {
            Run.Step step = run.steps.get(i);
            if (step.thrown != null) {
                String message = Description.messageOf(step.thrown);
                Collections.addAll(
                        lines,
                        "try {",
                        "    " + expressions.get(i) + ";",
                        "    fail(\"It should throw.\");",
                        "} catch (Exception thrown) {",
                        "    assertEquals(" + Literals.of(step.thrown.getClass().getName())
                                + ", thrown.getClass().getName());");
                lines.addAll(
                        message == null
                                ? Collections.emptyList()
                                : Arrays.asList(
                                        "    assertEquals(" + Literals.of(message) + ", thrown.getMessage());"));
                lines.add("}");
            } else if (i < last || typeOf(script.last()) == void.class) {
                lines.add(statement(i));
            } else if (step.value instanceof String || EXACT_TYPES.contains(typeOf(script.last()))) {
                lines.add("assertEquals(" + Literals.of(step.value) + ", " + expressions.get(i) + ");");
            } else {
                lines.add("assertEquals(" + Literals.of(Arrays.deepToString(new Object[] {step.value}))
                        + ", Arrays.deepToString(new Object[] {" + expressions.get(i) + "}));");
            }
        }
        Stream.of(Arrays.class, Collections.class, Locale.class, TimeZone.class).forEach(this::nameOf);
        return isIncomplete ? null : new Conclusion.Test(new ArrayList<>(imports.values()), lines);
    }

    private String statement(int index) {
        boolean isUsed =
                script.steps.stream().flatMapToInt(Script::variablesIn).anyMatch(variable -> variable == index);
        return (isUsed ? nameOf(typeOf(script.steps.get(index))) + " " + names.get(index) + " = " : "")
                + expressions.get(index) + ";";
    }

    private String expression(Recipe recipe) {
        Executable callee = calleeOf(recipe);
        if (callee != null) {
            return call(callee, recipe.parts);
        }
        String parts = recipe.parts.stream().map(this::expression).collect(Collectors.joining(", "));
        switch (recipe.kind) {
            case ALIAS:
                return names.get((Integer) recipe.value);
            case ARRAY:
                return "new " + nameOf(typeOf(recipe)) + " {" + parts + "}";
            case COLLECTION:
            case MAP:
                return recipe.value != null ? ((Container) recipe.value).text(parts)
                        : "filled(new " + nameOf(typeOf(recipe)) + "()" + (parts.isEmpty() ? "" : ", ") + parts + ")";
            case CONSTANT:
                return nameOf(Classes.find(recipe.type, loader)) + "." + recipe.value;
            case CLASS:
                return nameOf(Classes.find((String) recipe.value, loader)) + ".class";
            default:
                isIncomplete |= recipe.kind == Recipe.Kind.RECORDED
                        || recipe.value instanceof Stub && !((Stub) recipe.value).hasSource();
                nameOf(typeOf(recipe));
                return recipe.toString();
        }
    }

    private String call(Executable callee, List<Recipe> parts) {
        Class<?> owner = callee.getDeclaringClass();
        boolean hasReceiver = parts.size() > callee.getParameterCount();
        boolean isOverloaded = Stream.of(callee instanceof Method ? owner.getMethods() : owner.getConstructors())
                        .filter(other -> other.getName().equals(callee.getName())
                                && other.getParameterCount() == callee.getParameterCount())
                        .count()
                > 1;
        String arguments = IntStream.range(0, callee.getParameterCount())
                .mapToObj(i -> cast(parts.get(hasReceiver ? i + 1 : i), callee.getParameterTypes()[i], isOverloaded))
                .collect(Collectors.joining(", ", "(", ")"));
        isIncomplete |= owner == Speller.class || owner == Caller.class;
        if (callee instanceof Constructor) {
            return "new " + nameOf(owner) + arguments;
        }
        String receiver = hasReceiver ? cast(parts.get(0), owner, false) : nameOf(owner);
        return (receiver.startsWith("(") ? "(" + receiver + ")" : receiver) + "." + callee.getName() + arguments;
    }

    /** Where overloads compete, an argument needs exactly the type of its parameter. */
    private String cast(Recipe operand, Class<?> wanted, boolean isExact) {
        Class<?> given = typeOf(operand);
        boolean fits = operand.type == null && operand.kind == Recipe.Kind.LITERAL
                ? !isExact
                : isExact
                        ? given == wanted
                                || given == Types.boxed(wanted)
                                        && operand.kind == Recipe.Kind.LITERAL
                                        && wanted.isPrimitive()
                        : Types.boxed(wanted).isAssignableFrom(Types.boxed(given));
        String text = expression(operand);
        return fits ? text : "(" + nameOf(wanted) + ") " + (text.startsWith("-") ? "(" + text + ")" : text);
    }

    /** Returns the type that javac gives a recipe's source, as far as a caller can name it. */
    private Class<?> typeOf(Recipe recipe) {
        Executable callee = calleeOf(recipe);
        Class<?> type = callee instanceof Method ? ((Method) callee).getReturnType()
                : recipe.kind == Recipe.Kind.ALIAS ? typeOf(script.steps.get((Integer) recipe.value))
                : recipe.type == null ? null : Classes.find(recipe.type, loader);
        boolean isNamed = type != null
                && type.getCanonicalName() != null
                && (type.isPrimitive() || type.isArray() || Classes.isTest(type) || boundary.isVisible(type));
        return isNamed ? type : Object.class;
    }

    private Executable calleeOf(Recipe recipe) {
        try {
            return Script.calleeOf(recipe) == null ? null : Script.calleeOf(recipe).in(loader);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private String nameOf(Class<?> type) {
        if (type.isArray()) {
            return nameOf(type.getComponentType()) + "[]";
        }
        String whole = String.valueOf(type.getCanonicalName());
        boolean isKnown = !whole.contains(".") || whole.equals("java.lang." + type.getSimpleName());
        return isKnown
                        || imports.computeIfAbsent(type.getSimpleName(), key -> whole)
                                .equals(whole)
                ? type.getSimpleName()
                : whole;
    }
}
