package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Digest;
import dev.ginrs.worker.calls.Layout;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import dev.ginrs.worker.runtime.Guard;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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

    /** Returns null when there is none. */
    static Construction find(Object like, Visibility visibility) {
        Class<?> type = like.getClass();
        if (Types.isInner(type)) {
            return null;
        }
        List<Object> pool = new ArrayList<>(Arrays.asList(Layout.values(like)));
        Collections.addAll(pool, false, true, 0, null);
        long wanted = Digest.of(like);
        return Types.simplestConstructors(type).filter(visibility::sees)
                .map(constructor -> search(Access.open(constructor), pool, wanted)).filter(Objects::nonNull)
                .findFirst().orElse(null);
    }

    private static Construction search(Constructor<?> constructor, List<Object> pool, long wanted) {
        List<List<Object>> choices = new ArrayList<>();
        for (Class<?> parameter : constructor.getParameterTypes()) {
            Class<?> boxed = Types.boxed(parameter);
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
                return new Construction(constructor.getParameterTypes(), arguments);
            }
        }
        return null;
    }

    private static boolean gives(Constructor<?> constructor, Object[] arguments, long wanted) {
        Guard.arm(MAX_STEPS);
        try {
            return Digest.of((Object) constructor.newInstance(arguments)) == wanted;
        } catch (ReflectiveOperationException refused) {
            return false;
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
    }
}
