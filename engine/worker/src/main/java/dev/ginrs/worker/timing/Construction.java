package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.inputs.Visibility;
import dev.ginrs.worker.runtime.Guard;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** A call of a constructor that gives an object like a recorded one, found by trying that object's own fields. */
final class Construction {
    private static final int MAX_TRIES = 2000;
    private static final long MAX_STEPS = 1_000_000;

    final Class<?>[] parameters;
    final Object[] arguments;

    private Construction(Class<?>[] parameters, Object[] arguments) {
        this.parameters = parameters;
        this.arguments = arguments;
    }

    /** Null when there is none. */
    static Construction find(Object like, Visibility visibility) {
        Class<?> type = like.getClass();
        if (isInner(type)) {
            return null;
        }
        List<Object> pool = new ArrayList<>();
        for (Field field : Layout.of(type).fields()) {
            pool.add(Access.read(field, like));
        }
        pool.addAll(Arrays.asList(false, true, 0, null));
        long wanted = digest(like);
        Constructor<?>[] constructors = type.getDeclaredConstructors();
        Arrays.sort(constructors, Comparator.<Constructor<?>>comparingInt(Constructor::getParameterCount)
                .thenComparing(Constructor::toString));
        for (Constructor<?> constructor : constructors) {
            if (visibility.sees(constructor) && !constructor.isSynthetic()) {
                Object[] arguments = search(Access.open(constructor), pool, wanted);
                if (arguments != null) {
                    return new Construction(constructor.getParameterTypes(), arguments);
                }
            }
        }
        return null;
    }

    /** Its constructors take an enclosing instance, which source does not write as an argument. */
    static boolean isInner(Class<?> type) {
        return type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
    }

    private static Object[] search(Constructor<?> constructor, List<Object> pool, long wanted) {
        List<List<Object>> choices = new ArrayList<>();
        for (Class<?> parameter : constructor.getParameterTypes()) {
            Class<?> boxed = MethodType.methodType(parameter).wrap().returnType();
            choices.add(pool.stream().filter(value -> value == null ? boxed == parameter : boxed.isInstance(value))
                    .distinct().collect(Collectors.toList()));
        }
        long combinations = choices.stream().mapToLong(List::size).reduce(1, (a, b) -> Math.min(a * b, MAX_TRIES));
        for (int combination = 0; combination < combinations; combination++) {
            Object[] arguments = new Object[choices.size()];
            int rest = combination;
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = choices.get(i).get(rest % choices.get(i).size());
                rest /= choices.get(i).size();
            }
            if (gives(constructor, arguments, wanted)) {
                return arguments;
            }
        }
        return null;
    }

    private static boolean gives(Constructor<?> constructor, Object[] arguments, long wanted) {
        Guard.arm(MAX_STEPS);
        try {
            return digest(constructor.newInstance(arguments)) == wanted;
        } catch (ReflectiveOperationException refused) {
            return false;
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
    }

    private static long digest(Object value) {
        return new Ending(value, null).digest(null);
    }
}
