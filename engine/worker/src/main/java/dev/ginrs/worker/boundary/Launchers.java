package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.testing.Selection;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes scripts of the code that a user names as the workload: a main method, or JMH benchmarks. */
public final class Launchers {
    private static final String JMH = "org.openjdk.jmh.annotations.";
    /** JMH's own generated code passes this to make a Blackhole. */
    private static final String BLACKHOLE_KEY =
            "Today's password is swordfish. I understand instantiating Blackholes directly is dangerous.";
    private static final Method STATE = Callables.method(Launchers.class, "state", Class.class);

    private Launchers() {
    }

    static List<Script> in(Selection selection, ClassLoader loader) {
        Class<?> type = Classes.find(selection.owner, loader);
        List<Script> scripts = new ArrayList<>();
        for (Method method : type == null ? new Method[0] : type.getMethods()) {
            if (!selection.wantsSomeOf(method.getName())) {
                continue;
            } else if (annotation(method, "Benchmark").isPresent()) {
                List<Recipe> operands = Lists.map(Arrays.asList(method.getParameterTypes()), Launchers::stateOf);
                operands.addAll(0, Collections.nCopies(Classes.isStatic(method) ? 0 : 1, stateOf(type)));
                scripts.add(Script.EMPTY.then(Recipe.call(method, operands)));
            } else if (method.getName().equals("main") && Classes.isStatic(method)
                    && Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class})) {
                Recipe none = Recipe.container(String[].class, null, Collections.emptyList());
                scripts.add(Script.EMPTY.then(Recipe.call(method, Arrays.asList(none))));
            }
        }
        // A benchmark's main method starts JMH itself.
        scripts.removeIf(script -> scripts.size() > 1 && Script.calleeOf(script.last()).name.equals("main"));
        return scripts;
    }

    /** Scripts call this for an operand of a benchmark. It has the first value of each parameter, and is set up. */
    public static Object state(Class<?> type) throws ReflectiveOperationException {
        if (type.getName().equals("org.openjdk.jmh.infra.Blackhole")) {
            return type.getConstructor(String.class).newInstance(BLACKHOLE_KEY);
        }
        Object state = type.getConstructor().newInstance();
        for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                Annotation parameter = annotation(field, "Param").orElse(null);
                if (parameter != null) {
                    String[] values = (String[]) parameter.annotationType().getMethod("value").invoke(parameter);
                    Access.open(field).set(state, parse(values[0], field.getType()));
                }
            }
        }
        for (Method method : type.getMethods()) {
            if (annotation(method, "Setup").isPresent()) {
                List<Object> arguments = new ArrayList<>();
                for (Class<?> needed : method.getParameterTypes()) {
                    arguments.add(state(needed));
                }
                method.invoke(state, arguments.toArray());
            }
        }
        return state;
    }

    /** The parameter of an enum may list no values, and then takes them all. */
    private static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
        if (type.isEnum()) {
            Object[] all = type.getEnumConstants();
            return Stream.of(all).filter(each -> ((Enum<?>) each).name().equals(text)).findAny().orElse(all[0]);
        }
        Class<?> box = MethodType.methodType(type).wrap().returnType();
        return box == String.class ? text
                : box == Character.class ? text.charAt(0) : box.getMethod("valueOf", String.class).invoke(null, text);
    }

    private static Recipe stateOf(Class<?> type) {
        return Recipe.call(STATE, Arrays.asList(new Recipe(Recipe.Kind.CLASS, Class.class.getName(), type.getName())));
    }

    private static Optional<Annotation> annotation(AccessibleObject member, String name) {
        return Stream.of(member.getAnnotations()).filter(it -> it.annotationType().getName().equals(JMH + name))
                .findAny();
    }
}
