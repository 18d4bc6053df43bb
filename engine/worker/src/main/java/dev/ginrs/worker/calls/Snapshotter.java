package dev.ginrs.worker.calls;

import dev.ginrs.worker.calls.Node.Kind;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Takes snapshots of objects of one project loader. It reads fields, and runs none of the project's code. */
public final class Snapshotter {
    public static final int MAX_OBJECTS = 100_000;
    public static final long MAX_BYTES = 8 << 20;

    private static final int OBJECT_BYTES = 16;
    private static final int LONGEST_LITERAL = 1024;

    private final ClassLoader project;
    private final Constants constants;
    private final Map<Class<?>, String> names = new HashMap<>();
    private final Mocks mocks;

    public Snapshotter(ClassLoader project) {
        this(project, type -> false);
    }

    /** Objects in static final fields keep their identity, but those that only tests hold are copied. */
    public Snapshotter(ClassLoader project, Predicate<Class<?>> isTest) {
        this.project = project;
        constants = new Constants(project, isTest);
        mocks = new Mocks(project);
    }

    public synchronized Snapshot take(Object[] roots) throws Unrecordable {
        constants.refresh();
        try {
            Walk walk = new Walk(true);
            try {
                return walk.of(roots);
            } catch (Unrecordable e) {
                if (!walk.metMock) {
                    throw e;
                }
                return new Walk(false).of(roots);
            }
        } catch (LinkageError | ReflectiveOperationException e) {
            throw new Unrecordable("one of its classes cannot be inspected", e);
        }
    }

    /** Says whether the object would be recorded by name, so that every rebuilt copy of a graph shares it. */
    public synchronized boolean isShared(Object value) {
        constants.refresh();
        return value instanceof Enum || value instanceof Class || constants.holderOf(value) != null;
    }

    /** Returns the interface that an object mocks, if it would be recorded by its answers; and otherwise null. */
    public Class<?> mockedBy(Object value) {
        Answers answers = mocks.answersOf(value);
        return answers == null ? null : answers.type;
    }

    /** Returns the static final field that holds the object, or null. */
    public synchronized Field holderOf(Object value) {
        return constants.holderOf(value);
    }

    public static boolean isBox(Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof Boolean
                || value instanceof Character || value instanceof Double || value instanceof Float
                || value instanceof Byte || value instanceof Short;
    }

    private String nameOf(Class<?> type) throws Unrecordable {
        String name = names.get(type);
        if (name == null) {
            if (Classes.isLambda(type)) {
                name = Lambdas.describe(type);
            } else if (Classes.find(type.getName(), project) == type) {
                name = type.getName();
            } else {
                throw new Unrecordable("it holds a " + type.getName() + ", a class that is made at run time");
            }
            names.put(type, name);
        }
        return name;
    }

    /** Walks the graph breadth first, so that a long chain cannot overflow the stack. */
    private final class Walk {
        private final Map<Object, Integer> indexes = new IdentityHashMap<>();
        private final List<Object> objects = new ArrayList<>();
        /** Without this, a mock in a field is left out even if it has answers, which may be unrecordable. */
        private final boolean keepsMocks;
        private boolean metMock;
        private long bytes;

        Walk(boolean keepsMocks) {
            this.keepsMocks = keepsMocks;
        }

        Snapshot of(Object[] roots) throws Unrecordable, ReflectiveOperationException {
            int[] rootLinks = links(roots);
            List<Node> nodes = new ArrayList<>();
            while (nodes.size() < objects.size()) {
                nodes.add(node(objects.get(nodes.size())));
            }
            return new Snapshot(nodes.toArray(new Node[0]), rootLinks, bytes);
        }

        private int[] links(Object[] values) throws Unrecordable {
            count(4L * values.length);
            int[] links = new int[values.length];
            for (int i = 0; i < links.length; i++) {
                links[i] = link(values[i]);
            }
            return links;
        }

        private int link(Object value) throws Unrecordable {
            if (value == null) {
                return Node.NULL;
            }
            Integer index = indexes.get(value);
            if (index == null) {
                if (objects.size() == MAX_OBJECTS) {
                    throw new Unrecordable("it reaches more than " + MAX_OBJECTS + " objects");
                }
                count(OBJECT_BYTES);
                index = objects.size();
                indexes.put(value, index);
                objects.add(value);
            }
            return index;
        }

        private void count(long more) throws Unrecordable {
            bytes += more;
            if (bytes > MAX_BYTES) {
                throw new Unrecordable("it reaches more than " + (MAX_BYTES >> 20) + " MiB of objects");
            }
        }

        private Node node(Object value) throws Unrecordable, ReflectiveOperationException {
            if (isBox(value) || value instanceof String && isInterned((String) value)) {
                return new Node(Kind.LITERAL, null, value);
            }
            if (value instanceof Class) {
                return new Node(Kind.CLASS, nameOf((Class<?>) value), null);
            }
            if (value instanceof Enum) {
                Enum<?> constant = (Enum<?>) value;
                return new Node(Kind.CONSTANT, nameOf(constant.getDeclaringClass()), constant.name());
            }
            Answers answers = mocks.answersOf(value);
            if (answers != null) {
                metMock = true;
                Node node = new Node(Kind.MOCK, nameOf(answers.type), null);
                node.links = links(new Object[] {answers.all});
                return node;
            }
            String resource = Resources.kindOf(value);
            if (resource != null) {
                throw new Unrecordable("it holds " + resource + " (" + value.getClass().getName() + ")");
            }
            Field holder = constants.holderOf(value);
            if (holder != null) {
                return new Node(Kind.CONSTANT, nameOf(holder.getDeclaringClass()), holder.getName());
            }
            if (value instanceof String) {
                count(((String) value).length());
                return new Node(Kind.STRING, null, value);
            }
            NamedValue named = NamedValue.of(value);
            if (named != null) {
                return new Node(Kind.NAMED, named.name(), named.nameOf(value));
            }
            return value.getClass().isArray() ? array(value) : object(value);
        }

        /** Interning a copy leaves the string itself as it was. */
        private boolean isInterned(String text) {
            return text.length() <= LONGEST_LITERAL && new String(text).intern() == text;
        }

        private Node array(Object array) throws Unrecordable {
            if (array instanceof Object[]) {
                Node node = new Node(Kind.ARRAY, nameOf(array.getClass()), null);
                node.links = links((Object[]) array);
                return node;
            }
            int width = array instanceof byte[] || array instanceof boolean[] ? 1
                    : array instanceof char[] || array instanceof short[] ? 2
                    : array instanceof int[] || array instanceof float[] ? 4 : 8;
            count((long) width * Array.getLength(array));
            return new Node(Kind.PRIMITIVES, null, Contents.copyOf(array));
        }

        private Node object(Object value) throws Unrecordable, ReflectiveOperationException {
            if (mocks.isMock(value)) {
                throw new Unrecordable("it holds a mock (" + value.getClass().getName() + ")");
            }
            Layout layout = Layout.of(value.getClass());
            List<Object> primitives = new ArrayList<>();
            List<Object> references = new ArrayList<>();
            for (Field field : layout.fields()) {
                Object held = field.get(value);
                // A call that uses a mock of a class then fails when it is replayed. Many never touch it.
                boolean isLeftOut = held != null && !Access.isJdk(field.getDeclaringClass())
                        && !field.getType().isPrimitive() && mocks.isMock(held)
                        && (!keepsMocks || mockedBy(held) == null);
                (field.getType().isPrimitive() ? primitives : references).add(isLeftOut ? null : held);
            }
            count(4L * primitives.size());
            Node node = new Node(Kind.OBJECT, nameOf(value.getClass()), primitives.toArray());
            node.fields = layout.signature();
            node.links = links(references.toArray());
            return node;
        }
    }
}
