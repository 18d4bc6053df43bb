package dev.ginrs.worker.inputs;

import static dev.ginrs.worker.calls.Contents.filled;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;

/** The JDK's collections whose rules differ from those of the usual classes: on change, null, equality and order. */
public enum Container {
    LIST_OF(List.class, "List.of(%s)", parts -> of(List.class, "of", parts)),
    SET_OF(Set.class, "Set.of(%s)", parts -> of(Set.class, "of", parts)),
    MAP_OF(Map.class, "Map.of(%s)", parts -> of(Map.class, "ofEntries",
            filled(new LinkedHashMap<>(), parts).entrySet().toArray(new Map.Entry<?, ?>[0]))),
    FIXED_SIZE(List.class, "Arrays.asList(%s)", Arrays::asList),
    UNMODIFIABLE_LIST(List.class, "Collections.unmodifiableList(Arrays.asList(%s))",
            parts -> Collections.unmodifiableList(Arrays.asList(parts))),
    UNMODIFIABLE_SET(Set.class, "Collections.unmodifiableSet(filled(new HashSet<>(), %s))",
            parts -> Collections.unmodifiableSet(filled(new HashSet<>(), parts))),
    UNMODIFIABLE_MAP(Map.class, "Collections.unmodifiableMap(filled(new HashMap<>(), %s))",
            parts -> Collections.unmodifiableMap(filled(new HashMap<>(), parts))),
    SYNCHRONIZED_LIST(List.class, "Collections.synchronizedList(filled(new ArrayList<>(), %s))",
            parts -> Collections.synchronizedList(filled(new ArrayList<>(), parts))),
    COPY_ON_WRITE_LIST(CopyOnWriteArrayList.class, "filled(new CopyOnWriteArrayList<>(), %s)",
            CopyOnWriteArrayList::new),
    COPY_ON_WRITE_SET(CopyOnWriteArraySet.class, "filled(new CopyOnWriteArraySet<>(), %s)",
            parts -> filled(new CopyOnWriteArraySet<>(), parts)),
    CONCURRENT_SET(Set.class, "filled(ConcurrentHashMap.newKeySet(), %s)",
            parts -> filled(ConcurrentHashMap.newKeySet(), parts)),
    CONCURRENT_MAP(ConcurrentHashMap.class, "filled(new ConcurrentHashMap<>(), %s)",
            parts -> filled(new ConcurrentHashMap<>(), parts)),
    CONCURRENT_DEQUE(ConcurrentLinkedDeque.class, "filled(new ConcurrentLinkedDeque<>(), %s)",
            parts -> filled(new ConcurrentLinkedDeque<>(), parts)),
    IDENTITY_SET(Set.class, "filled(Collections.newSetFromMap(new IdentityHashMap<>()), %s)",
            parts -> filled(Collections.newSetFromMap(new IdentityHashMap<>()), parts)),
    IDENTITY_MAP(IdentityHashMap.class, "filled(new IdentityHashMap<>(), %s)",
            parts -> filled(new IdentityHashMap<>(), parts)),
    ACCESS_ORDERED(LinkedHashMap.class, "filled(new LinkedHashMap<>(16, 0.75f, true), %s)",
            parts -> filled(new LinkedHashMap<>(16, 0.75f, true), parts)),
    PRIORITY_QUEUE(PriorityQueue.class, Comparable.class, "filled(new PriorityQueue<>(), %s)",
            parts -> filled(new PriorityQueue<>(), parts)),
    REVERSED_SET(TreeSet.class, Comparable.class, "filled(new TreeSet<>(Collections.reverseOrder()), %s)",
            parts -> filled(new TreeSet<>(Collections.reverseOrder()), parts)),
    REVERSED_MAP(TreeMap.class, Comparable.class, "filled(new TreeMap<>(Collections.reverseOrder()), %s)",
            parts -> filled(new TreeMap<>(Collections.reverseOrder()), parts)),
    CASELESS_SET(TreeSet.class, String.class, "filled(new TreeSet<>(String.CASE_INSENSITIVE_ORDER), %s)",
            parts -> filled(new TreeSet<>(String.CASE_INSENSITIVE_ORDER), parts)),
    CASELESS_MAP(TreeMap.class, String.class, "filled(new TreeMap<>(String.CASE_INSENSITIVE_ORDER), %s)",
            parts -> filled(new TreeMap<>(String.CASE_INSENSITIVE_ORDER), parts));

    /** These are the usual classes, which a constructor without parameters makes. */
    public static final List<Class<?>> USUAL = Arrays.asList(ArrayList.class, HashSet.class, HashMap.class,
            LinkedList.class, LinkedHashSet.class, LinkedHashMap.class, TreeSet.class, TreeMap.class, ArrayDeque.class);

    public final Class<?> type;
    /** This is what its elements or keys must be. */
    public final Class<?> key;
    private final String text;
    private final Maker maker;

    private interface Maker {
        Object make(Object[] parts) throws ReflectiveOperationException;
    }

    Container(Class<?> type, String text, Maker maker) {
        this(type, Object.class, text, maker);
    }

    Container(Class<?> type, Class<?> key, String text, Maker maker) {
        this.type = type;
        this.key = key;
        this.text = text;
        this.maker = maker;
    }

    /** For a map, the parts are keys and values in turn. */
    public Object make(Object[] parts) throws ReflectiveOperationException {
        return maker.make(parts);
    }

    public String text(String parts) {
        return String.format(parts.isEmpty() ? text.replace(", %s", "") : text, parts);
    }

    /** Java 8 lacks these factories, and the input is then skipped. */
    private static Object of(Class<?> type, String factory, Object[] parts) throws ReflectiveOperationException {
        return type.getMethod(factory, parts.getClass()).invoke(null, (Object) parts);
    }
}
