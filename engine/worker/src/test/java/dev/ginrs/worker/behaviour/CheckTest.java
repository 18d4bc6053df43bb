package dev.ginrs.worker.behaviour;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.google.gson.JsonObject;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.calls.TinyProject;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Compares two versions of methods that no test has called, so that every input is made up. */
public class CheckTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static final String ORIGINAL = "public class Main { static long total; int count;"
            + " public static int clamp(int n) { return n > 7351 ? 7351 : n; }"
            + " public static int twice(int n) { return n * 2; }"
            + " public static void mark(long[] all) { if (all.length > 0) { all[0] = 1; } }"
            + " public static int spin(int n) { int left = n & 7; while (left > 0) { left -= 1; } return left; }"
            + " public static double area(Shape shape) { return shape.width() < 0.5f ? 0 : 1; }"
            + " public void add(long n, double d) { if (n > 0 && d > 0) { count = count + 1; total = n % 5; } }"
            + " public interface Shape { float width(); }"
            + " public static class Square implements Shape { public float width() { return 2; } } }";
    private static final String[][] EDITS = {{"n > 7351 ?", "n > 7352 ?"}, {"n * 2", "n + n"},
        {"all[0] = 1", "all[0] = 2"}, {"left -= 1", "left -= 0"}, {"? 0 : 1", "? 0 : 3"},
        {"n > 0 && d > 0) { count = count + 1; total = n % 5", "d > 0 && n > 0) { count += 1; total = n % 6"}};

    private static Map<String, byte[]> before;
    private static Map<String, byte[]> after;

    @BeforeClass
    public static void compileBothVersions() throws Exception {
        String variant = ORIGINAL;
        for (String[] edit : EDITS) {
            variant = variant.replace(edit[0], edit[1]);
        }
        after = TinyProject.compile(FOLDER.newFolder(), variant);
        before = TinyProject.open(FOLDER.newFolder(), ORIGINAL);
    }

    private static JsonObject check(String method, String descriptor) throws Exception {
        Map<String, Object> change = new HashMap<>();
        change.put("before", before);
        change.put("after", after);
        change.put("edited", Stream.of("clamp", "twice", "mark", "spin", "area", "add").map("p.Main."::concat)
                .toArray());
        change.put("proved", true);
        Map<String, Object> request = new HashMap<>();
        request.put("change", change);
        request.put("target", new MethodRef("p.Main", method, descriptor));
        request.put("reach", Reach.ANY);
        return TinyProject.run(Check.class, request).getAsJsonObject().getAsJsonObject("behaviour");
    }

    private static String difference(String method, String descriptor) throws Exception {
        JsonObject found = check(method, descriptor);
        assertEquals(found.toString(), "differs", found.get("verdict").getAsString());
        return Stream.of("input", "original", "variant").map(part -> found.get(part).getAsString())
                .collect(Collectors.joining(" | "));
    }

    @Test
    public void anEquivalentVersionIsTheSameOnManyInputs() throws Exception {
        JsonObject found = check("twice", "(I)I");
        assertEquals(found.toString(), "same", found.get("verdict").getAsString());
        assertTrue(found.get("inputs").getAsInt() > 100);
    }

    @Test
    public void theOneInputAtAMovedBoundaryIsFound() throws Exception {
        assertEquals("Main.clamp(7352) | returns 7351 | returns 7352", difference("clamp", "(I)I"));
    }

    @Test
    public void aChangedArgumentIsShownOnTheSmallestInput() throws Exception {
        assertEquals("Main.mark(new long[] {0L}) | leaves argument 1 as long[] {1L} | leaves argument 1 as long[] {2L}",
                difference("mark", "([J)V"));
    }

    @Test
    public void aChangedStaticFieldIsADifference() throws Exception {
        assertTrue(difference("add", "(JD)V").contains("| leaves p.Main.total as "));
    }

    @Test
    public void anEndlessLoopIsStopped() throws Exception {
        assertTrue(difference("spin", "(I)I").endsWith("| returns 0 | does not end"));
    }

    @Test
    public void anInterfaceIsMadeByTheProjectsImplementation() throws Exception {
        assertEquals("Main.area(new Main.Square()) | returns 1.0 | returns 3.0",
                difference("area", "(Lp/Main$Shape;)D"));
    }
}
