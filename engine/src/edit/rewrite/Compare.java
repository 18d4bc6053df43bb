import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Calls the static methods named {@code f} of two versions of some classes on the same random arguments, and fails if a
 * result, an exception's type or an argument afterwards differs. Takes the two class folders, and then class names.
 */
final class Compare {
    private static final int CALLS = 400;
    private static final String[] FRAGMENTS = {"a", "b", "ab", "A", " ", "\t", ",", ".", "1", "-2", "$", "\u00df"};

    private Compare() {
    }

    public static void main(String[] arguments) throws Exception {
        URL original = Paths.get(arguments[0]).toUri().toURL();
        ClassLoader before = new URLClassLoader(new URL[] {original}, null);
        ClassLoader after = new URLClassLoader(new URL[] {Paths.get(arguments[1]).toUri().toURL(), original}, null);
        for (String name : Arrays.asList(arguments).subList(2, arguments.length)) {
            for (Method method : before.loadClass(name).getDeclaredMethods()) {
                if ("f".equals(method.getName()) && Modifier.isStatic(method.getModifiers())) {
                    compare(method, after.loadClass(name).getDeclaredMethod("f", method.getParameterTypes()));
                }
            }
        }
    }

    private static void compare(Method before, Method after) throws IllegalAccessException {
        Random seeds = new Random(0);
        for (int call = 0; call < CALLS; call++) {
            long seed = seeds.nextLong();
            String expected = outcome(before, new Random(seed));
            String actual = outcome(after, new Random(seed));
            if (!expected.equals(actual)) {
                throw new AssertionError(before + ": " + expected + " became " + actual);
            }
        }
    }

    private static String outcome(Method method, Random random) throws IllegalAccessException {
        Object[] arguments = Stream.of(method.getGenericParameterTypes())
                .map(type -> value(type.getTypeName().replaceAll("java\\.\\w+\\.", ""), random)).toArray();
        String given = Arrays.deepToString(arguments);
        Object result;
        try {
            method.setAccessible(true);
            result = method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            result = e.getCause().getClass();
        }
        return given + " -> " + Arrays.deepToString(new Object[] {result, arguments});
    }

    private static Object value(String type, Random random) {
        if (!type.matches("[a-z]+") && random.nextInt(10) == 0) {
            return null;
        }
        switch (type.replaceAll("<.*", "")) {
            case "boolean":
            case "Boolean":
                return random.nextBoolean();
            case "char":
            case "Character":
                return FRAGMENTS[random.nextInt(FRAGMENTS.length)].charAt(0);
            case "int":
            case "Integer":
                return random.nextInt(8) - 2;
            case "long":
            case "Long":
                return random.nextInt(400) - 200L;
            case "double":
            case "Double":
                return random.nextInt(8) / 2.0;
            case "char[]":
                return text(random).toCharArray();
            case "byte[]":
                byte[] bytes = new byte[random.nextInt(5)];
                random.nextBytes(bytes);
                return bytes;
            case "int[]":
                return random.ints(random.nextInt(5), -2, 6).toArray();
            case "String[]":
                return values("String", random).toArray(new String[0]);
            case "StringBuilder":
                return new StringBuilder(text(random));
            case "Object":
            case "CharSequence":
            case "String":
                return text(random);
            default:
                return collection(type.substring(0, type.indexOf('<')), type.replaceAll("^\\w+<|>$", ""), random);
        }
    }

    private static Object collection(String kind, String elements, Random random) {
        if (kind.endsWith("Map")) {
            String[] types = elements.split(", ", 2);
            Map<Object, Object> map = new LinkedHashMap<>(1, 1, random.nextBoolean());
            values(types[0], random).forEach(key -> map.put(key, value(types[1], random)));
            return map;
        }
        List<Object> list = values(elements, random);
        if (kind.endsWith("Set")) {
            Set<Object> set = new LinkedHashSet<>(list);
            return random.nextInt(4) == 0 ? Collections.unmodifiableSet(set) : set;
        }
        return Arrays.asList(list, list, Collections.unmodifiableList(list), new CopyOnWriteArrayList<>(list))
                .get(random.nextInt(4));
    }

    private static List<Object> values(String type, Random random) {
        return Stream.generate(() -> value(type, random)).limit(random.nextInt(6))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static String text(Random random) {
        return random.ints(random.nextInt(6), 0, FRAGMENTS.length).mapToObj(index -> FRAGMENTS[index])
                .collect(Collectors.joining());
    }
}
