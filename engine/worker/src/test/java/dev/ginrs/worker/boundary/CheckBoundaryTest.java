package dev.ginrs.worker.boundary;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import com.google.gson.JsonObject;
import dev.ginrs.worker.behaviour.Reach;
import dev.ginrs.worker.calls.TinyProject;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Compares two versions of a class that no test has called, so that every script is made up. */
public class CheckBoundaryTest {
    private static final String BAG = "private final List<Integer> all = new ArrayList<>();"
            + " public void add(int n) { all.add(n); }"
            + " public int sum() { int sum = 0; for (int n : all) { sum += n; } return sum; }";

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();
    private boolean byRules;

    private JsonObject check(String original, String variant) throws Exception {
        return check(original, variant, 0.25);
    }

    private JsonObject check(String original, String variant, double effort) throws Exception {
        Map<String, Object> change = new HashMap<>();
        change.put("after", TinyProject.compile(folder.newFolder(), "public class Main { " + variant + " }"));
        change.put("before", TinyProject.open(folder.newFolder(), "public class Main { " + original + " }"));
        change.put("byRules", byRules);
        Map<String, Object> request = new HashMap<>();
        request.put("change", change);
        request.put("tests", Collections.emptyList());
        request.put("moreScripts", Collections.emptyList());
        request.put("goals", Collections.emptyList());
        request.put("reach", Reach.ANY);
        request.put("effort", effort);
        return TinyProject.run(CheckBoundary.class, request).getAsJsonObject();
    }

    private static void assertSays(JsonObject reply, String verdict, String words) {
        JsonObject behaviour = reply.getAsJsonObject("behaviour");
        assertEquals(behaviour.toString(), verdict, behaviour.get("verdict").getAsString());
        assertTrue(behaviour.toString(), behaviour.toString().matches(".*" + words + ".*"));
    }

    @Test
    public void anotherRepresentationIsTheSameAndIsTimedOnGrownInputs() throws Exception {
        JsonObject reply = check(BAG, "private int total; public void add(int n) { total += n; }"
                + " public int sum() { return total; } public void clear() { }", 1);
        assertSays(reply, "same", "boundary");
        assertEquals("[\"adds void p.Main.clear()\"]", reply.getAsJsonObject("facts").get("apiChanges").toString());
        assertTrue(reply.getAsJsonArray("workloads").size() > 0);
    }

    @Test
    public void onlyTheHelperOfARewriteNeedNotBeTakenEveryWay() throws Exception {
        String original = "public static int low(int n) { return n & 7; }";
        String variant = "public static int low(int n) { return masked(n); }"
                + " private static int masked(int n) { return (n & 7) > 9 ? 0 : n & 7; }";
        JsonObject reply = check(original, variant, 0.1);
        assertSays(reply, "unchecked", "Main.masked");
        assertTrue(reply.get("lacksEvidence").getAsBoolean());
        byRules = true;
        assertSays(check(original, variant), "same", "boundary");
    }

    @Test
    public void oneAnswerHasEveryObjectionOrEveryLineThatWasMissed() throws Exception {
        String original = "public static int low(int n) { return n & 7; }";
        String cache = "private static final Map<Integer, Integer> KNOWN = new HashMap<>();"
                + " public static synchronized int low(int n) { System.gc();"
                + " return KNOWN.computeIfAbsent(n, it -> it & 7); }";
        assertSays(check(original, cache, 0.01), "unchecked", "cache KNOWN.* also adds a call of System.gc");
        String dead = "\nif (n * 2 == %d) { return -1; }";
        String variant = original.replace("{", "{" + String.format(dead + dead + dead + dead, 1, 3, 5, 7));
        assertSays(check(original, variant, 0.05), "unchecked", "more such things, at lines \\d, \\d.* of the variant");
    }

    @Test
    public void anUnmodifiableTableIsNoCache() throws Exception {
        String table = " private static Map<Integer, Integer> table() { Map<Integer, Integer> all = new HashMap<>();"
                + " all.put(1, 5); return all; }"
                + " private static int find(Map<Integer, Integer> all, int n) { return all.getOrDefault(n, n); }";
        assertSays(check("public static int of(int n) { return find(table(), n); }" + table,
                "private static final Map<Integer, Integer> ALL = Collections.unmodifiableMap(table());"
                        + " public static int of(int n) { return find(ALL, n); }" + table), "same", "boundary");
    }

    @Test
    public void theOrderOfASetOfCountsBehindAViewAndAHelper() throws Exception {
        String start = "public static int sign(String text) { for (String it : %s) {"
                + " if (text.startsWith(it)) { return it.length(); } } return 0; }";
        String variant = String.format(start, "SIGNS") + " private static Set<String> signs() {"
                + " return Set.of(\"<=\", \"<\"); }"
                + " private static final Set<String> SIGNS = Collections.unmodifiableSet(signs());";
        JsonObject reply = check(String.format(start, "new String[] {\"<=\", \"<\"}"), variant, 0.05);
        assertSays(reply, reply.toString().contains("differs") ? "differs" : "unchecked", "(sign\\(\\W+<=|Set.of)");
    }

    @Test
    public void aHelperWithAnotherSignatureSetsGoalsOnlyWhereItChanged() throws Exception {
        String original = "public static int size(String text) { return count(text); }"
                + " private static int count(CharSequence text) { int count = text.length();"
                + " if (count < 0) { count = -count % 7; count = Math.max(count & 3, 1); } return count; }";
        assertSays(check(original, original.replace("CharSequence", "String")), "same", "boundary");
    }

    @Test
    public void workThatMovesOutOfTheJdkIsNoHang() throws Exception {
        String start = "public static long sum() { long end = 21_000_000; ";
        JsonObject reply = check(start + "return java.util.stream.LongStream.range(0, end).sum(); }",
                start + "long sum = 0; for (long i = 0; i < end; i++) { sum += i; } return sum; }", 0.01);
        assertSays(reply, "unchecked", "");
    }

    @Test
    public void anInputOnWhichTheOriginalIsQuadraticIsTimed() throws Exception {
        String start = "public static int pairs(String text) { int count = 0; for (int i = 0; i < text.length(); i++) ";
        JsonObject reply = check(start + "{ for (int j = 0; j < i; j++) { count++; } } return count; }",
                start + "{ count += i; } return count; }", 1);
        assertTrue(reply.get("workloads").toString().contains("on a grown input"));
    }

    @Test
    public void aStaleCacheShowsToReadChangeRead() throws Exception {
        String cached = BAG.replace("public int sum()", "private Integer known;"
                + " public int sum() { return known == null ? known = count() : known; } private int count()");
        assertSays(check(BAG, cached), "differs", "sum\\(\\); main1.add\\(.*\\); main1.sum\\(\\);");
    }

    @Test
    public void aCallersOwnClassTellsTheOrderOfTypeTests() throws Exception {
        String start = "public interface Named { String name(); } public static String show(Object it) {";
        String named = " if (it instanceof Named) { return ((Named) it).name(); }";
        String number = " if (it instanceof Number) { return \"number\"; }";
        assertSays(check(start + named + number + " return null; }", start + number + named + " return null; }"),
                "differs", "AtomicInteger and Main.Named");
    }

    @Test
    public void aTableForEachThreadMayBeReusedIfItIsWiped() throws Exception {
        String count = "public static int distinct(String text) { boolean[] seen = %s; int count = 0;"
                + " for (char c : text.toCharArray()) { if (!seen[c %% 8]) { count++; } seen[c %% 8] = true; }"
                + " return count; }";
        String original = String.format(count, "new boolean[8]");
        String reused = "private static final ThreadLocal<boolean[]> SEEN ="
                + " ThreadLocal.withInitial(() -> new boolean[8]);" + count;
        assertSays(check(original, String.format(reused, "SEEN.get()")), "differs", "distinct");
        assertSays(check(original, String.format(reused, "SEEN.get(); Arrays.fill(seen, false)")), "same", "boundary");

        UnaryOperator<String> withCallback = text -> text.replace("String text", "String text, Runnable each")
                .replace("count++;", "count++; each.run();");
        String wiped = String.format(reused, "SEEN.get(); Arrays.fill(seen, false)");
        assertSays(check(withCallback.apply(original), withCallback.apply(wiped)), "unchecked", "call back");
    }

    @Test
    public void aPublicFieldIsPartOfAResult() throws Exception {
        String main = "public int steps; public Main(int n) { steps = %s; }";
        assertSays(check(String.format(main, "n + 1"), String.format(main, "n")), "differs", "steps");
    }

    @Test
    public void aDroppedCopyShowsOnceTheCallerWritesToItsArray() throws Exception {
        String main = "private final int[] all; public Main(int[] given) { all = %s; }"
                + " public String toString() { return Arrays.toString(all); }";
        assertSays(check(String.format(main, "given.clone()"), String.format(main, "given")), "differs", "fill");
    }

    @Test
    public void anEmptyListMustStillTakeElements() throws Exception {
        String main = "public static List<String> none() { return %s; }";
        assertSays(check(String.format(main, "new ArrayList<>()"), String.format(main, "Collections.emptyList()")),
                "differs", "canAddTo");
    }

    @Test
    public void aCallThatASubclassCouldInterceptMustStay() throws Exception {
        String main = BAG + " public void addTwo(int a, int b) { %1$s(a); %1$s(b); }";
        assertSays(check(String.format(main, "add"), String.format(main, "all.add")), "unchecked", "overridable");
    }

    @Test
    public void howAPublicQueryFindsItsAnswerIsItsOwnAffair() throws Exception {
        String main = BAG + " protected List<Integer> items() { return all; }"
                + " public int size() { return items().size(); } public boolean isLarge() { return %s.size() > 2; }";
        assertSays(check(String.format(main, "this"), String.format(main, "all")), "same", "boundary");
        assertSays(check(String.format(main, "items()"), String.format(main, "all")), "unchecked", "items");
    }

    @Test
    public void aHelpersMethodSetsGoalsOnlyIfItCanBeCalled() throws Exception {
        String helper = "static class Text extends java.io.StringWriter {"
                + " final StringBuilder all = new StringBuilder();"
                + " public void write(String s) { all.append(s); } public String toString() { return all.toString(); }"
                + " public void write(char[] c, int from, int count) { all.append(c, 0, count); } }";
        String main = " public static String twice(String s) { java.io.StringWriter out = new %s();"
                + " out.write(s); out.write(s); %s return out.toString(); }";
        assertSays(check(String.format(main, "java.io.StringWriter", ""), helper + String.format(main, "Text", "")),
                "same", "boundary");
        String rare = "if (String.valueOf(s).hashCode() * 31 == 77) { out.write(new char[2], 1, 1); }";
        assertSays(check(String.format(main, "java.io.StringWriter", rare), helper + String.format(main, "Text", rare)),
                "unchecked", "Text.write");
    }

    @Test
    public void inputsAreSteeredToEachCaseOfASwitchOnAString() throws Exception {
        String main = "public static int rank(String line) { switch (line.trim()) { case \"alpha\": return 1; %s"
                + " default: return 0; } }";
        String apart = "case \"beta\": return 2; case \"gamma\": return 2;";
        assertSays(check(String.format(main, apart), String.format(main, "case \"gamma\": case \"beta\": return 2;")),
                "same", "boundary");
    }

    @Test
    public void whatFewInputsCouldShowIsRefusedByReading() throws Exception {
        String name = "private String all = \"\"; private String low = \"\";"
                + " public boolean is() { return low.isEmpty(); }"
                + " public void add(String part) { all = all.concat(part); low = %s; }";
        assertSays(check(String.format(name, "all.toLowerCase(Locale.ROOT)"),
                String.format(name, "low.concat(part.toLowerCase(Locale.ROOT))")), "unchecked", "sigma");

        String box = "public static class Box { int n; public void set(int m) { n = m; } }";
        String memo = " private final Map<Box, Boolean> seen = new WeakHashMap<>();";
        String asks = " public boolean has(Box box) { %s return box != null; }";
        assertSays(check(box + String.format(asks, ""), box + memo + String.format(asks, "seen.put(box, true);")),
                "unchecked", "remembers in seen");

        String rules = "public interface Rule { boolean holds(int n); }"
                + " private final List<Rule> all = new ArrayList<>();"
                + " public void add(Rule rule) { all.add(rule); %s }";
        assertSays(check(String.format(rules, ""), String.format(rules, "Collections.reverse(all);")),
                "unchecked", "are sorted");
    }

    @Test
    public void anOrderByTheHashesOfEnumConstantsIsNoDifference() throws Exception {
        String main = "public enum Suit { A, B, C, D, E, F } public static String all(int n) {"
                + " return new HashSet<>(Arrays.asList(Suit.values())).toString() + (%s); }";
        assertSays(check(String.format(main, "n * 2"), String.format(main, "n + n")), "unchecked", "");
    }

    @Test
    public void aHiddenMethodMayMoveToItsSuperclass() throws Exception {
        String main = "static class Base { %s } static class Sub extends Base { %s }";
        String twice = "int twice(int n) { return 2 * n; }";
        JsonObject reply = check(String.format(main, "", twice), String.format(main, twice, ""));
        assertNotEquals(reply.toString(), "differs", reply.getAsJsonObject("behaviour").get("verdict").getAsString());
    }

    @Test
    public void aGuardBeforeTheChangeNeedNotFailUnlessItAlsoLetsCallsThrough() throws Exception {
        String main = "static final boolean OLD = Boolean.getBoolean(\"old\"); public static int of(int n) {"
                + " int scale = 1; if (OLD) { %s throw new IllegalStateException(); } return %s; }";
        assertSays(check(String.format(main, "", "n + n"), String.format(main, "", "2 * n")), "same", "boundary");
        String scales = "scale = 100; if (n < 0)";
        assertSays(check(String.format(main, scales, "n * scale"), String.format(main, scales, "n / scale"), 0.05),
                "unchecked", "both ways");
    }

    @Test
    public void aSharedWrapperCountsAsWhatItHolds() throws Exception {
        String main = "static final class Held { final Object it; Held(Object it) { this.it = it; } }"
                + " public static Object of(Object it) { %s return new Object() {"
                + " public String toString() { return String.valueOf(%s.it); } }; }";
        String original = String.format(main, "", "new Held(it)");
        assertSays(check(original, String.format(main, "Held held = new Held(it);", "held")), "same", "boundary");
        String buffer = "new Held(new StringBuilder())";
        String shared = String.format(main, "Held held = " + buffer + ";", "held");
        assertSays(check(String.format(main, "", buffer), shared, 0.05), "unchecked", "shares");
    }

    @Test
    public void aWritersOwnMethodsSetGoalsThroughThoseThatItInherits() throws Exception {
        String helper = "static class Text extends java.io.Writer { final StringBuilder all = new StringBuilder();"
                + " public void write(char[] c, int from, int count) { %s all.append(c, from, count); }"
                + " void trim() { if (all.length() > 1 << 24) { close(); } }"
                + " public void flush() { } public void close() { all.setLength(0); }"
                + " public String toString() { return all.toString(); } }";
        String main = " public static String twice(String s) throws Exception { java.io.Writer out = new %s();"
                + " out.write(s.trim()); out.write(s); return out.toString(); }";
        String original = String.format(main, "java.io.StringWriter");
        assertSays(check(original, String.format(helper + main, "", "Text")), "same", "boundary");
        assertSays(check(original, String.format(helper + main, "trim();", "Text"), 0.05), "unchecked", "branch");
    }

    @Test
    public void onlyARewriteMayAddAnAtomicTable() throws Exception {
        String table = "java.util.concurrent.atomic.AtomicReferenceArray<String>";
        String remembering = "private static final " + table + " LAST = new " + table + "(1);"
                + " public static int of(int n) { String known = LAST.get(0); String text = \"n\" + n;"
                + " LAST.set(0, text); return (text.equals(known) ? known : text).length(); }";
        String original = "public static int of(int n) { return (\"n\" + n).length(); }";
        assertSays(check(original, remembering, 0.05), "unchecked", "LAST");
        byRules = true;
        assertSays(check(original, remembering), "same", "boundary");
    }

    @Test
    public void aCollectionHoldsOnlyWhatItsParameterDeclares() throws Exception {
        String main = "public List<String> names() { List<String> all = new ArrayList<>(); all.add(\"a\");"
                + " return all; } public int count(List<Integer> all) {"
                + " int n = 0; for (%s it : all) { n++; } return n; }";
        assertSays(check(String.format(main, "Object"), String.format(main, "Integer")), "same", "boundary");
    }

    @Test
    public void outputThatVariesHidesNoResult() throws Exception {
        String stamp = "System.out.print(System.nanoTime());";
        String main = "static { %s } public static boolean isMay(String it) { %s return is(it); }"
                + " private static boolean is(String it) { return \"May\".equalsIgnoreCase(it); }";
        for (String original : Arrays.asList(String.format(main, stamp, ""), String.format(main, "", stamp))) {
            assertSays(check(original, original.replace("IgnoreCase", "")), "differs", "returns true");
        }
    }

    @Test
    public void aPrintedTimeHidesNoOtherNumber() throws Exception {
        String main = "public static void show(byte n) { System.out.print(of(n) + \" at \" + System.nanoTime()); }"
                + " private static int of(int n) { return n + 1000; }";
        assertSays(check(main, main.replace("1000", "2000")), "unchecked", "varies");
    }

    @Test
    public void aResultThatVariesHidesNoChange() throws Exception {
        String main = "public static String stamped(int n) { return n < 0 ? \"\" : mark(n) + System.nanoTime(); }"
                + " public static void check(int n) { mark(n); } private static String mark(int n) { return %s; }";
        assertSays(check(String.format(main, "\"a\""), String.format(main, "\"b\"")), "unchecked", "varies");
    }

    @Test
    public void theObjectsInAMapOrAnArrayAreLookedAt() throws Exception {
        String span = "public static class Span { private final int low; Span(int low) { this.low = low; }"
                + " public int getLow() { return low; } } private static Span of(int n) { return new Span(n + 1); }";
        for (String entry : Arrays.asList("Object all(int n) { return Collections.singletonMap(1, of(n)); }",
                "Span[] all(int n) { return new Span[] {of(n)}; }")) {
            String original = span + " public static " + entry;
            assertSays(check(original, original.replace("n + 1", "n + 2")), "differs", "getLow");
        }
    }

    @Test
    public void anIdentityHashExcusesOnlyItself() throws Exception {
        String main = "public static String show(int n) { return half(n) + \" of \" + %s; }"
                + " private static int half(int n) { return n / 2; }";
        String original = String.format(main, "new Object()");
        assertSays(check(original, original.replace("n / 2", "n >> 1")), "differs", "show");
        assertSays(check(original, String.format(main, "new Object() { }")), "unchecked", "");
    }

    @Test
    public void whatIsLostInANullPointerExceptionIsNoEvidence() throws Exception {
        String main = "private static List<Integer> store; public static void place(int n) { store.add(total(n)); }"
                + " private static int total(int n) { return n * 100; }";
        assertSays(check(main, main.replace("100", "10"), 0.05), "unchecked", "");
    }

    @Test
    public void anArrayThatOnlyTheVariantMakesHugeIsADoubt() throws Exception {
        String main = "public static int of(int n) { return n < 0 ? 0 : %s; }";
        assertSays(check(String.format(main, "n"), String.format(main, "new byte[n].length")), "unchecked", "huge");
    }

    @Test
    public void theCodeThatFillsATableSetsNoGoals() throws Exception {
        String original = "public static boolean isOdd(byte n) { return n % 2 != 0; }";
        String table = "private static final boolean[] ODD = odd(); private static boolean[] odd() {"
                + " boolean[] all = new boolean[256]; for (int i = 1; i < 256; i += 2) { all[i] = true; } return all; }"
                + " public static boolean isOdd(byte n) { return ODD[n + 128]; }";
        assertSays(check(original, table), "same", "boundary");
        assertSays(check(original, table.replace("i < 256", "i < 255")), "differs", "127");
        String byClass = "private static final ClassValue<String> NAMES = new ClassValue<String>() {"
                + " protected String computeValue(Class<?> type) { return type.getSimpleName(); } };";
        String named = " public static String name(Object it) { return %s; }";
        assertSays(check(String.format(named, "it.getClass().getSimpleName()"),
                byClass + String.format(named, "NAMES.get(it.getClass())")), "same", "boundary");
    }

    @Test
    public void aCheckForNullMayMove() throws Exception {
        String check = "Objects.requireNonNull(text); ";
        String main = "public static int size(String text) { %s return of(text); }"
                + " private static int of(String text) { %s return text.length(); }";
        assertSays(check(String.format(main, "", check), String.format(main, check, "")), "same", "boundary");
    }

    @Test
    public void aFieldMustStayVolatile() throws Exception {
        String rest = " boolean done; public void end() { done = true; } public boolean isDone() { return done; }";
        assertSays(check("private volatile" + rest, "private" + rest), "unchecked", "volatile");
    }

    @Test
    public void aBufferThatAllThreadsShareIsRefused() throws Exception {
        String twice = "public static String twice(int n) { return %s.append(n).append(n).toString(); }";
        String shared = "private static final StringBuilder TEXT = new StringBuilder();"
                + String.format(twice, "TEXT.delete(0, 99)");
        assertSays(check(String.format(twice, "new StringBuilder()"), shared), "unchecked", "shared");
    }
}
