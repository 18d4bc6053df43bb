package dev.ginrs.worker.calls;

import dev.ginrs.worker.calls.Node.Kind;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes objects from snapshots, with the classes of one loader. No constructor runs, but static initialisers do, and so
 * do {@code hashCode} and {@code equals} of keys in hash tables. Keep one for as long as the loader.
 */
public final class Rebuilder {
    private final ClassLoader loader;
    private final Map<String, Class<?>> classes = new HashMap<>();
    private final Map<Node, Object> shared = new IdentityHashMap<>();

    public Rebuilder(ClassLoader loader) {
        this.loader = loader;
    }

    /** Returns a new copy of the snapshot's roots. Copies share only constants and immutable values. */
    public Object[] rebuild(Snapshot snapshot) throws Unrecordable {
        Node[] nodes = snapshot.nodes;
        Object[] objects = new Object[nodes.length];
        try {
            for (int i = 0; i < nodes.length; i++) {
                objects[i] = create(nodes[i]);
            }
            for (int i = 0; i < nodes.length; i++) {
                fill(objects[i], nodes[i], objects);
            }
            // Inner tables first: a key's hash may depend on a table that it holds.
            for (int i = nodes.length - 1; i >= 0; i--) {
                if (nodes[i].kind == Kind.OBJECT) {
                    HashTables.repair(objects[i]);
                }
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException | StackOverflowError e) {
            throw new Unrecordable("its objects cannot be rebuilt", e);
        }
        Object[] roots = new Object[snapshot.roots.length];
        follow(snapshot.roots, objects, roots);
        return roots;
    }

    private Object create(Node node) throws ReflectiveOperationException, Unrecordable {
        switch (node.kind) {
            case STRING:
                return new String(((String) node.data).toCharArray());
            case PRIMITIVES:
                return Contents.copyOf(node.data);
            case ARRAY:
                return Array.newInstance(classOf(node.type).getComponentType(), node.links.length);
            case OBJECT:
                Class<?> type = classOf(node.type);
                if (!Layout.of(type).signature().equals(node.fields)) {
                    throw new Unrecordable("the fields of " + type.getName() + " are not those that were recorded");
                }
                return Access.allocate(type);
            case MOCK:
                return new Answers(classOf(node.type), null).replica(loader);
            case CLASS:
                return classOf(node.type);
            default:
                if (!shared.containsKey(node)) {
                    shared.put(node, find(node));
                }
                return shared.get(node);
        }
    }

    private Object find(Node node) throws ReflectiveOperationException, Unrecordable {
        switch (node.kind) {
            case CONSTANT:
                return Access.readStatic(classOf(node.type), (String) node.data);
            case NAMED:
                return NamedValue.valueOf(node.type).find((String) node.data);
            default:
                return canonical(node.data);
        }
    }

    /** Returns the instance that a literal or boxing gives; reading a snapshot from a file makes another. */
    public static Object canonical(Object literal) {
        if (literal instanceof String) {
            return ((String) literal).intern();
        } else if (literal instanceof Boolean) {
            return Boolean.valueOf((Boolean) literal);
        } else if (literal instanceof Integer) {
            return Integer.valueOf((Integer) literal);
        } else if (literal instanceof Long) {
            return Long.valueOf((Long) literal);
        } else if (literal instanceof Character) {
            return Character.valueOf((Character) literal);
        } else if (literal instanceof Short) {
            return Short.valueOf((Short) literal);
        }
        return literal instanceof Byte ? Byte.valueOf((Byte) literal) : literal;
    }

    private static void fill(Object object, Node node, Object[] objects) {
        if (node.kind == Kind.ARRAY) {
            follow(node.links, objects, (Object[]) object);
        } else if (node.kind == Kind.MOCK) {
            Answers.of(object).all = (Answers.Answer[]) objects[node.links[0]];
        } else if (node.kind == Kind.OBJECT) {
            Layout layout = Layout.of(object.getClass());
            List<Field> fields = layout.fields();
            Object[] primitives = (Object[]) node.data;
            int primitive = 0;
            for (int i = 0; i < fields.size(); i++) {
                if (fields.get(i).getType().isPrimitive()) {
                    layout.set(object, i, primitives[primitive++]);
                } else if (node.links[i - primitive] != Node.NULL) {
                    layout.set(object, i, objects[node.links[i - primitive]]);
                }
            }
        }
    }

    private static void follow(int[] links, Object[] objects, Object[] into) {
        for (int i = 0; i < links.length; i++) {
            into[i] = links[i] == Node.NULL ? null : objects[links[i]];
        }
    }

    private Class<?> classOf(String name) throws ClassNotFoundException, Unrecordable {
        Class<?> type = classes.get(name);
        if (type == null) {
            type = Lambdas.isDescription(name) ? Lambdas.spin(name, loader) : Classes.named(name, loader);
            classes.put(name, type);
        }
        return type;
    }
}
