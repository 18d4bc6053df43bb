package dev.ginrs.worker.inputs;

import com.google.gson.reflect.TypeToken;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Contents;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out type arguments, so that no input is one that javac would refuse. */
public final class Generics {
    private final Map<Type, Map<Type, Type>> arguments = new HashMap<>();

    /** Says whether a value of one type may stand where another is wanted. */
    public boolean isAssignable(Type wanted, Type given) {
        if (wanted instanceof GenericArrayType) {
            return Types.raw(given).isArray() && isAssignable(component(wanted), component(given));
        }
        return Types.boxed(Types.raw(wanted)).isAssignableFrom(Types.boxed(Types.raw(given)))
                && Arrays.stream(Types.raw(wanted).getTypeParameters()).allMatch(variable -> accepts(
                        argumentsOf(wanted).get(variable), argumentsOf(given).getOrDefault(variable, variable)));
    }

    /** Says whether some choice of its own type variables lets a subtype stand where a type is wanted. */
    public boolean canBe(Type subtype, Type wanted) {
        return bind(subtype, wanted) != null;
    }

    /** Returns the type of an element; for a map, of its keys at even indexes and its values at odd ones. */
    public Type element(Class<?> container, Type wanted, int index) {
        if (container.isArray()) {
            return container == Types.raw(wanted) ? component(wanted) : container.getComponentType();
        }
        Type variable = Map.class.isAssignableFrom(container) ? Map.class.getTypeParameters()[index % 2]
                : Iterable.class.getTypeParameters()[0];
        return within(variable, container, wanted);
    }

    /** Says whether the elements of a collection or a map are of the classes that a parameter's type names. */
    public boolean holdsOnlyDeclared(Object container, Type declared) {
        if (!(declared instanceof ParameterizedType)) {
            return true;
        }
        List<Class<?>> wanted = Lists.generate(2, i -> Types.raw(element(container.getClass(), declared, i)));
        List<Object> elements = Contents.of(container);
        return IntStream.range(0, elements.size())
                .allMatch(i -> elements.get(i) == null || wanted.get(i % 2).isInstance(elements.get(i)));
    }

    /**
     * Returns the parameters of a member of {@code subject}, or of a factory that returns one, when the subject must be
     * a {@code wanted}.
     */
    public List<Type> parameters(Executable executable, Type subject, Type wanted) {
        return Lists.map(Types.parameters(executable), parameter -> within(parameter, subject, wanted));
    }

    private Type within(Type type, Type subject, Type wanted) {
        if (type instanceof Class) {
            return type;
        }
        Map<Type, Type> bound = bind(subject, wanted);
        Type inherited = subject instanceof Class ? substitute(type, argumentsOf(subject)) : type;
        return bound == null ? inherited : substitute(inherited, bound);
    }

    /** Returns what the subtype's own variables must be; null if nothing will do. */
    private Map<Type, Type> bind(Type subtype, Type wanted) {
        Map<Type, Type> bound = new HashMap<>();
        for (Type variable : Types.raw(wanted).getTypeParameters()) {
            Type want = argumentsOf(wanted).get(variable);
            Type have = argumentsOf(subtype).getOrDefault(variable, variable);
            if (have instanceof TypeVariable && want != null && Types.raw(have).isAssignableFrom(Types.raw(want))) {
                bound.put(have, want);
            } else if (!accepts(want, have)) {
                return null;
            }
        }
        return bound;
    }

    /** A raw type has no arguments, and takes any. */
    private static boolean accepts(Type want, Type have) {
        if (want instanceof WildcardType && ((WildcardType) want).getLowerBounds().length > 0) {
            return Types.raw(have).isAssignableFrom(Types.raw(((WildcardType) want).getLowerBounds()[0]));
        }
        boolean isOpen = want instanceof WildcardType || want instanceof TypeVariable;
        return want == null || want.equals(have) || isOpen && Types.raw(want).isAssignableFrom(Types.raw(have));
    }

    /** Returns what a type gives to the variables of its class and of every supertype. */
    public Map<Type, Type> argumentsOf(Type type) {
        return arguments.computeIfAbsent(type, key -> {
            Map<Type, Type> found = new HashMap<>();
            collect(Types.bound(key), found);
            return found;
        });
    }

    private static void collect(Type type, Map<Type, Type> found) {
        Class<?> raw = Types.raw(type);
        if (type instanceof ParameterizedType) {
            Type[] given = substituteArguments(type, found);
            IntStream.range(0, given.length).forEach(i -> found.put(raw.getTypeParameters()[i], given[i]));
        }
        Stream.concat(Stream.of(raw.getGenericSuperclass()), Stream.of(raw.getGenericInterfaces()))
                .filter(Objects::nonNull).forEach(supertype -> collect(supertype, found));
    }

    private static Type substitute(Type type, Map<Type, Type> values) {
        if (type instanceof GenericArrayType) {
            return TypeToken.getArray(Types.bound(substitute(component(type), values))).getType();
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            Type limit = lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0];
            return values.getOrDefault(limit, type);
        } else if (!(type instanceof ParameterizedType)) {
            return values.getOrDefault(type, type);
        }
        try {
            return TypeToken.getParameterized(Types.raw(type), substituteArguments(type, values)).getType();
        } catch (IllegalArgumentException boundsUnknownOrInnerClass) {
            return type;
        }
    }

    private static Type[] substituteArguments(Type type, Map<Type, Type> values) {
        return Arrays.stream(((ParameterizedType) type).getActualTypeArguments())
                .map(argument -> substitute(argument, values)).toArray(Type[]::new);
    }

    private static Type component(Type array) {
        return array instanceof GenericArrayType ? ((GenericArrayType) array).getGenericComponentType()
                : Types.raw(array).getComponentType();
    }
}
