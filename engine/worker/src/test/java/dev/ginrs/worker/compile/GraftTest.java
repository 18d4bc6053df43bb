package dev.ginrs.worker.compile;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Protocol;
import dev.ginrs.worker.runtime.ClassStore;
import dev.ginrs.worker.runtime.ProjectLoader;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.Test;

/** Compiles bodies of one method in a batch, grafts each onto the real class, and runs it. */
public class GraftTest {
    private static final MethodRef TARGET = new MethodRef("Sums", "applyAsInt", "(I)I");
    private static final String JAVAC = "{'arguments': [], 'classpath': []}";
    private static final String START = "import java.util.function.*; public class Sums implements IntUnaryOperator {";
    private static final String REAL = START
            + "@Deprecated public synchronized int applyAsInt(int n) { return twice(n); }"
            + "private int twice(int n) { IntSupplier it = () -> 2 * n; return it.getAsInt(); } }";
    private static final String SKELETON = START
            + "public int applyAsInt(int n) { throw null; } private int twice(int n) { throw null; }";

    private static List<Batch.Item> compile(String... bodies) throws IOException {
        String request = String.format("{javac: %s, target: %s, path: 'Sums.java', before: '%s', after: '}',"
                + "head: 'int ', tail: '(int n) ', bodies: %s}",
                JAVAC, Protocol.GSON.toJson(TARGET), SKELETON, Protocol.GSON.toJson(bodies));
        return Protocol.GSON.fromJson(request, Batch.class).run(null);
    }

    private static IntUnaryOperator grafted(Batch.Item item) throws ReflectiveOperationException {
        Javac javac = Protocol.GSON.fromJson(JAVAC, Javac.class);
        Compilation real = new Compilation(javac, Arrays.asList(new SourceText("Sums.java", REAL)), "-proc:none");
        assertTrue(real.task.call());
        byte[] bytes = new Graft(real.classes.get("Sums"), TARGET).with(item.methodClass);
        ClassStore none = new ClassStore(Collections.emptyList(), Collections.emptyList());
        ClassLoader loader = new ProjectLoader(name -> name.equals("Sums") ? bytes : null, none);
        return (IntUnaryOperator) loader.loadClass("Sums").getConstructor().newInstance();
    }

    @Test
    public void aNewBodyAndItsLambdasRunAmongTheRealMethods() throws Exception {
        String body = "{ IntSupplier it = () -> ((IntSupplier) () -> twice(n)).getAsInt(); return it.getAsInt() + 1; }";
        IntUnaryOperator variant = grafted(compile(body).get(0));
        assertEquals(41, variant.applyAsInt(20));
        Method method = variant.getClass().getMethod("applyAsInt", int.class);
        assertEquals(Modifier.PUBLIC | Modifier.SYNCHRONIZED, method.getModifiers());
        assertTrue(method.isAnnotationPresent(Deprecated.class));
    }

    @Test
    public void anErrorOfAnyPhaseCostsOnlyItsOwnBody() throws Exception {
        List<Batch.Item> items = compile("{ return n +; }", "{ return absent; }", "{ n++; }", "{ return -n; }");
        String[] messages = {"illegal start of expression", "cannot find symbol", "missing return statement"};
        for (int index = 0; index < messages.length; index++) {
            String problem = Protocol.GSON.toJson(items.get(index).problem);
            assertTrue(problem, problem.contains(messages[index]));
            assertNull(items.get(index).methodClass);
        }
        assertEquals(-3, grafted(items.get(3)).applyAsInt(3));
    }

    @Test
    public void equalCodeGivesEqualBytes() throws IOException {
        List<Batch.Item> items = compile("{ IntSupplier a = () -> n; return a.getAsInt(); }",
                "{ IntSupplier b = () -> (n);\n return b.getAsInt(); }",
                "{ IntSupplier a = () -> -n; return a.getAsInt(); }");
        assertNotNull(items.get(0).methodClass);
        assertArrayEquals(items.get(0).methodClass, items.get(1).methodClass);
        assertFalse(Arrays.equals(items.get(0).methodClass, items.get(2).methodClass));
    }

    @Test
    public void whatJavacNumbersOrAStrayBraceIsLeftToAPlainCompile() throws IOException {
        for (Batch.Item item : compile("{ return new Object() { }.hashCode(); }",
                "{ Object it = (Runnable & java.io.Serializable) () -> { }; return 0; }",
                "{ return 0; } int other() { return 1; }")) {
            assertNull(item.problem);
            assertNull(item.methodClass);
        }
    }
}
