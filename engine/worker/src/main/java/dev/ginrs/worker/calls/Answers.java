package dev.ginrs.worker.calls;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a test has told a mock of an interface to answer. It is plain data, and so can be recorded and compared. */
public final class Answers implements InvocationHandler {
    /** It is told of every call of a replica, unless it is null. */
    public static BiConsumer<Method, Object[]> listener;

    final Class<?> type;
    /** The first that fits a call decides. */
    Answer[] all;

    /** It marks the objects that take the place of mocks. */
    public interface Replica {
    }

    /** The answer to the calls of one method with certain arguments. */
    static final class Answer {
        String method;
        /** Each is an array of the one value that fits, or null where any does. */
        Object[][] wanted;
        Object result;
        /** Without a result, the answer could not be recorded. */
        boolean isThrown;

        boolean fits(String called, Object[] arguments) {
            return method.equals(called) && IntStream.range(0, Math.min(wanted.length, arguments.length))
                    .allMatch(i -> wanted[i] == null || Objects.deepEquals(wanted[i][0], arguments[i]));
        }
    }

    Answers(Class<?> type, Answer[] all) {
        this.type = type;
        this.all = all;
    }

    /** Returns null unless the object is a replica. */
    static Answers of(Object value) {
        return value instanceof Replica ? (Answers) Proxy.getInvocationHandler(value) : null;
    }

    /** Gives the interface for a replica, whose own class has another name in each JVM. */
    public static Class<?> classOf(Object value) {
        return value instanceof Replica ? of(value).type : value.getClass();
    }

    static String signatureOf(Method method) {
        return method.getName() + Arrays.toString(method.getParameterTypes());
    }

    Object replica(ClassLoader loader) {
        return Proxy.newProxyInstance(loader, new Class<?>[] {type, Replica.class}, this);
    }

    @Override
    public Object invoke(Object replica, Method method, Object[] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? (Object) (replica == arguments[0])
                    : method.getName().equals("hashCode") ? (Object) 0 : "a mock of " + type.getSimpleName();
        } else if (listener != null) {
            listener.accept(method, arguments);
        }
        String signature = signatureOf(method);
        for (Answer answer : all) {
            if (answer.fits(signature, arguments) && answer.isThrown) {
                throw answer.result == null ? new IllegalStateException("no answer") : (Throwable) answer.result;
            } else if (answer.fits(signature, arguments)) {
                return answer.result;
            }
        }
        return emptyValue(method.getReturnType());
    }

    private static Object emptyValue(Class<?> type) {
        if (type.isPrimitive()) {
            return type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
        }
        List<Object> empties = Arrays.asList(new ArrayList<>(), new HashSet<>(), new HashMap<>(), Optional.empty(),
                Stream.empty(), 0, 0L, 0.0, false);
        return type == Object.class ? null : empties.stream().filter(type::isInstance).findFirst().orElse(null);
    }
}
