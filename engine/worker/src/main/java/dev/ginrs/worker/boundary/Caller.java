package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Values;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Contents;
import java.io.ByteArrayInputStream;
import java.io.CharArrayReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import java.util.stream.Stream;

/** What a caller may do with a result, where that takes more than one call. Scripts call the public methods. */
public final class Caller {
    private static final int MOST_ELEMENTS = 500;
    private static final Pattern GROWS = Pattern.compile("java\\.util\\.(Array|Linked|Hash|Tree)(Hash)?(List|Set|Map)");
    private static final Method READ_ALL = Callables.method(Caller.class, "readAll", Object.class);
    private static final Method CAN_ADD_TO = Callables.method(Caller.class, "canAddTo", Object.class);
    private static final Method ELEMENT = Callables.method(Caller.class, "element", Object.class, int.class);

    private Caller() {
    }

    static boolean isCalledBy(Recipe step) {
        return Stream.of(READ_ALL, CAN_ADD_TO, ELEMENT).map(ExecutableRef::new).anyMatch(own -> own.equals(step.value));
    }

    static boolean takesElement(Recipe step) {
        return new ExecutableRef(ELEMENT).equals(step.value);
    }

    /** Gives the steps that bring out what the appearance of a result does not show. */
    static List<Recipe> usesOf(Object result, List<Recipe> variable, Random random) {
        int index = random.nextInt(MOST_ELEMENTS);
        Object element = Access.isJdk(result.getClass()) || result instanceof Object[] ? element(result, index) : null;
        if (element != null && !Values.isPlain(element) && !(element instanceof Enum)) {
            return Arrays.asList(Recipe.call(ELEMENT, Arrays.asList(variable.get(0), Recipe.literal(index))));
        }
        boolean isLazy = result instanceof Iterator || result instanceof Enumeration || result instanceof OnlyIterable
                || result instanceof BaseStream && !(result instanceof Stream) || result instanceof ByteArrayInputStream
                || result instanceof StringReader || result instanceof CharArrayReader;
        boolean isEmpty = GROWS.matcher(result.getClass().getName()).matches() && Contents.of(result).isEmpty();
        return isLazy || isEmpty ? Collections.singletonList(Recipe.call(isLazy ? READ_ALL : CAN_ADD_TO, variable))
                : Collections.emptyList();
    }

    /** Whether an {@code Iterable} is a collection too is no part of what its method promises. */
    static Object asDeclared(Object result, Recipe step) {
        return result != null && Script.calleeOf(step) != null && step.type.equals(Iterable.class.getName())
                ? new OnlyIterable((Iterable<?>) result)
                : result;
    }

    /** Counts round the elements, or a map's values. There is none where their order hangs on identity hashes. */
    public static Object element(Object container, int index) {
        if (!(container instanceof Collection || container instanceof Map || container instanceof Object[])) {
            return null;
        }
        try {
            List<Object> all = Contents.of(container instanceof Map ? ((Map<?, ?>) container).values() : container);
            return all.isEmpty() || Appearance.isUnordered(container) ? null
                    : all.get(Math.floorMod(index, all.size()));
        } catch (ConcurrentModificationException staleView) {
            return null;
        }
    }

    public static List<Object> readAll(Object source) throws IOException {
        List<Object> all = new ArrayList<>();
        Object cursor = source instanceof Iterable ? ((Iterable<?>) source).iterator()
                : source instanceof BaseStream ? ((BaseStream<?, ?>) source).iterator() : source;
        while (all.size() < MOST_ELEMENTS) {
            if (cursor instanceof Iterator) {
                if (!((Iterator<?>) cursor).hasNext()) {
                    break;
                }
                all.add(((Iterator<?>) cursor).next());
            } else if (cursor instanceof Enumeration) {
                if (!((Enumeration<?>) cursor).hasMoreElements()) {
                    break;
                }
                all.add(((Enumeration<?>) cursor).nextElement());
            } else {
                int next = cursor instanceof Reader ? ((Reader) cursor).read() : ((InputStream) cursor).read();
                if (next < 0) {
                    break;
                }
                all.add(next);
            }
        }
        return all;
    }

    /** An empty collection that refuses elements can still be cleared, so only an addition tells it from a new one. */
    public static boolean canAddTo(Object empty) {
        try {
            Contents.filled(empty, new Object[] {"", ""});
            (empty instanceof Map ? ((Map<?, ?>) empty).keySet() : (Collection<?>) empty).clear();
            return true;
        } catch (RuntimeException refused) {
            // Any other exception is about the type of the element.
            return !(refused instanceof UnsupportedOperationException);
        }
    }

    private static final class OnlyIterable implements Iterable<Object> {
        private final Iterable<?> elements;

        OnlyIterable(Iterable<?> elements) {
            this.elements = elements;
        }

        @Override
        @SuppressWarnings("unchecked")
        public Iterator<Object> iterator() {
            return (Iterator<Object>) elements.iterator();
        }
    }
}
