package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.inputs.Seed;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Contents;
import dev.ginrs.worker.calls.Snapshot;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Says how to make again what a test passes to the project, in a way that either version can follow. */
public final class Speller {
    private static final int MOST_ELEMENTS = 2048;
    private static final int MOST_BYTES = 1 << 17;
    private static final int DEEPEST = 5;
    private static final Pattern FIXED =
            Pattern.compile("java\\.util\\.(ImmutableCollections|Collections)\\$(Set|Map|Singleton|Unmodifiable).*");

    private final Snapshotter snapshotter;
    private final Map<Object, Integer> variables;
    private final Set<String> changedClasses;

    Speller(ClassLoader loader, Map<Object, Integer> variables, Set<String> changedClasses) {
        snapshotter = new Snapshotter(loader, Classes::isTest);
        this.variables = variables;
        this.changedClasses = changedClasses;
    }

    /** Scripts call this for a file that a test passed, which is recorded by its name and its content. */
    public static File file(String name, String content) throws IOException {
        Path folder = Files.createDirectories(Paths.get(System.getProperty("java.io.tmpdir"), "gin-input"));
        return Files.write(
                        folder.resolve(name.replaceAll("[^\\w.]", "_")), content.getBytes(StandardCharsets.ISO_8859_1))
                .toFile();
    }

    boolean isMock(Object value) {
        return value != null && snapshotter.mockedBy(value) != null;
    }

    Recipe spell(Object value) throws Unrecordable, ReflectiveOperationException, IOException {
        return spell(value, 0);
    }

    private Recipe spell(Object value, int depth) throws Unrecordable, ReflectiveOperationException, IOException {
        if (value == null || value instanceof String || Snapshotter.isBox(value)) {
            return Recipe.literal(value);
        } else if (variables.containsKey(value)) {
            return Script.variable(variables.get(value));
        } else if (value instanceof Enum) {
            return Recipe.constant(((Enum<?>) value).getDeclaringClass(), ((Enum<?>) value).name());
        } else if (value instanceof Class) {
            return new Recipe(Recipe.Kind.CLASS, Class.class.getName(), ((Class<?>) value).getTypeName());
        }
        Field holder = snapshotter.isShared(value) ? snapshotter.holderOf(value) : null;
        if (holder != null && Modifier.isPublic(holder.getModifiers())) {
            return Recipe.constant(holder.getDeclaringClass(), holder.getName());
        }
        Recipe known = Access.isJdk(value.getClass()) ? ofJdk(value) : null;
        Class<?> container = containerClassOf(value);
        if (known == null && container != null && depth < DEEPEST && Contents.of(value).size() <= MOST_ELEMENTS) {
            List<Recipe> parts = new ArrayList<>();
            for (Object element : Contents.of(value)) {
                parts.add(spell(element, depth + 1));
            }
            return Recipe.container(container, null, parts);
        }
        return known != null ? known : recorded(value);
    }

    /** What {@code Set.of} and its like give may hold the project's objects, which only their own calls can make. */
    private static Class<?> containerClassOf(Object value) {
        boolean isFixed = FIXED.matcher(value.getClass().getName()).matches() && Contents.comparator(value) == null;
        return isFixed && value instanceof Set ? LinkedHashSet.class
                : isFixed && value instanceof Map ? LinkedHashMap.class : Seed.containerClassOf(value);
    }

    /** A test may extend a class that no caller could, since it lies in the same package. */
    private static boolean extendsClosedClass(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return parent != null && (Classes.isMain(parent) ? Arrays.stream(parent.getDeclaredConstructors())
                .noneMatch(it -> (it.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
                : extendsClosedClass(parent));
    }

    /** The fields of an object are copied only if the change cannot have given them another meaning. */
    Recipe recorded(Object value) throws Unrecordable {
        Snapshot snapshot = snapshotter.take(new Object[] {value});
        if (Classes.isMain(value.getClass()) || extendsClosedClass(value.getClass())
                || snapshot.holds(changedClasses::contains)) {
            throw new Unrecordable("no known call made it");
        }
        Recipe recorded = Seed.recorded(snapshot, 0, value);
        Class<?> mocked = snapshotter.mockedBy(value);
        return mocked == null ? recorded : new Recipe(recorded.kind, mocked.getName(), recorded.value);
    }

    /** Returns null unless it is one of the JDK's objects that are known by their name or their content. */
    private Recipe ofJdk(Object value) throws Unrecordable, ReflectiveOperationException, IOException {
        Class<?> type = value.getClass();
        if (type == StringWriter.class || type == ByteArrayOutputStream.class) {
            return call(type.getConstructor());
        } else if (type == StringBuilder.class
                || type == StringBuffer.class
                || type == BigDecimal.class
                || type == BigInteger.class) {
            return call(type.getConstructor(String.class), value.toString());
        } else if (value instanceof Charset) {
            return call(Charset.class.getMethod("forName", String.class), ((Charset) value).name());
        } else if (value instanceof Method) {
            Method method = (Method) value;
            return call(
                    Class.class.getMethod("getDeclaredMethod", String.class, Class[].class),
                    method.getDeclaringClass(),
                    method.getName(),
                    method.getParameterTypes());
        } else if (value instanceof Field) {
            return call(
                    Class.class.getMethod("getDeclaredField", String.class),
                    ((Field) value).getDeclaringClass(),
                    ((Field) value).getName());
        } else if (value instanceof Path) {
            return Recipe.call(File.class.getMethod("toPath"), Arrays.asList(spell(((Path) value).toFile())));
        } else if (value instanceof File && ((File) value).isFile() && ((File) value).length() <= MOST_BYTES) {
            return call(Speller.class.getMethod("file", String.class, String.class), ((File) value).getName(),
                    new String(Files.readAllBytes(((File) value).toPath()), StandardCharsets.ISO_8859_1));
        } else if (value instanceof Reader && ((Reader) value).markSupported()) {
            ((Reader) value).mark(MOST_BYTES + 1);
            return call(
                    StringReader.class.getConstructor(String.class),
                    peek(((Reader) value)::read, ((Reader) value)::reset));
        } else if (value instanceof InputStream && ((InputStream) value).markSupported()) {
            ((InputStream) value).mark(MOST_BYTES + 1);
            Recipe bytes = call(
                    String.class.getMethod("getBytes", String.class),
                    peek(((InputStream) value)::read, ((InputStream) value)::reset),
                    "ISO-8859-1");
            return Recipe.call(ByteArrayInputStream.class.getConstructor(byte[].class), Arrays.asList(bytes));
        }
        return null;
    }

    private Recipe call(Executable callee, Object... operands)
            throws Unrecordable, ReflectiveOperationException, IOException {
        List<Recipe> parts = new ArrayList<>();
        for (Object operand : operands) {
            parts.add(spell(operand));
        }
        return Recipe.call(callee, parts);
    }

    /** Reads the start of a marked stream, and leaves it as it was for the test. */
    private static String peek(Source source, Closeable reset) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int next = source.read(); next >= 0 && text.length() < MOST_BYTES - 1; next = source.read()) {
            text.append((char) next);
        }
        reset.close();
        return text.toString();
    }

    private interface Source {
        int read() throws IOException;
    }
}
