package dev.ginrs.worker.timing;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.calls.Callee;
import dev.ginrs.worker.calls.Ending;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.TinyProject;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Visibility;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Follows calls from their recording through replay to their timing, their enlargement and their source. */
public class TimingTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static final MethodRef SUM = new MethodRef("p.Main", "sum", "([II)I");
    private static final MethodRef CLEAR = new MethodRef("p.Main", "clear", "([I)V");
    private static final MethodRef TAKE = new MethodRef("p.Main", "take", "(Ljava/lang/Object;)V");

    @BeforeClass
    public static void openProject() throws Exception {
        TinyProject.open(FOLDER.getRoot(), "public class Main {"
                + " static int sum(int[] all, int at) { return at == all.length ? 0 : all[at] + sum(all, at + 1); }"
                + " static void clear(int[] all) { Arrays.fill(all, 0); }"
                + " static void take(Object any) { } }"
                + " class Pair { int left; String right; Pair(String r, int l) { left = l; right = r; } }");
    }

    private static List<Call> record(MethodRef method, Object[]... calls) throws Unrecordable {
        Snapshotter snapshotter = new Snapshotter(TinyProject.newLoader());
        Recorder recorder = new Recorder(() -> snapshotter, () -> "test", Snapshotter.MAX_BYTES);
        Map<String, byte[]> overlay = new HashMap<>();
        CallHooks.attach(overlay, method, recorder);
        Callee callee = new Callee(Session.current().plainLoader(overlay), method);
        Stream.of(calls).forEach(callee::invoke);
        return recorder.calls();
    }

    private static Object[] sumOf(int... numbers) {
        return new Object[] {null, numbers, 0};
    }

    private static Replays replays(MethodRef method) throws Unrecordable {
        return new Replays(TinyProject.newLoader(), method);
    }

    @Test
    public void onlyDistinctOutermostCallsAreRecorded() throws Exception {
        List<Call> calls = record(SUM, sumOf(1, 2, 3), sumOf(1, 2, 3), sumOf((int[]) null));
        assertEquals(Arrays.asList(false, true), Lists.map(calls, call -> call.threw));
    }

    @Test
    public void aReplayInAnotherLoaderEndsAsTheRecordedCall() throws Exception {
        List<Call> calls = record(SUM, sumOf(1, 2, 3), sumOf(4));
        Replays replays = replays(SUM);
        Object[] inputs = replays.inputsOf(calls.get(0));
        Ending ending = replays.invoke(inputs);
        assertEquals(6, ending.value);
        assertEquals(calls.get(0).ending, ending.digest(inputs));
        assertNotEquals(calls.get(1).ending, ending.digest(inputs));
    }

    @Test
    public void inputsAreRecordedBeforeTheCallChangesThem() throws Exception {
        List<Call> calls = record(CLEAR, new Object[] {null, new int[] {5}}, new Object[] {null, new int[] {0}});
        Replays replays = replays(CLEAR);
        assertArrayEquals(new int[] {5}, (int[]) replays.inputsOf(calls.get(0))[1]);
        assertTrue(replays.changesInputs(calls.get(0)));
        assertFalse(replays.changesInputs(calls.get(1)));
    }

    @Test
    public void aSliceIsWholePassesOverTheCalls() throws Throwable {
        TimedCalls timed = new TimedCalls(replays(SUM), record(SUM, sumOf(1), sumOf(2), sumOf((int[]) null)), null);
        assertFalse(timed.isWarm());
        assertEquals(3, timed.run().calls);
        assertEquals(0, timed.run().calls % 3);
    }

    @Test
    public void aPairedTimingGivesEachSideItsOwnCost() throws Throwable {
        PairedTiming.Plan plan = new PairedTiming.Plan();
        plan.rounds = 5;
        plan.measureMillis = 1;
        PairedTiming.Result result = new PairedTiming(costing(300), costing(100), plan).run(() -> { });
        assertEquals(300, result.originalNanos, 1e-6);
        assertEquals(100, result.variantNanos, 1e-6);
        assertTrue(result.warm);
    }

    private static TimedCode costing(long nanosPerCall) {
        return new TimedCode(10) {
            @Override
            protected Slice measure() {
                return new Slice(10, 10 * nanosPerCall, 0);
            }
        };
    }

    private static Object doubled(Object argument) throws Unrecordable {
        Object[] inputs = {null, argument};
        assertTrue(Scaling.scale(inputs, Place.of(inputs, replays(TAKE)), 2));
        return inputs[1];
    }

    @Test
    public void largerInputsKeepTheirOrderAndGetDistinctKeys() throws Exception {
        Set<String> reversed = new TreeSet<>(Collections.reverseOrder());
        Collections.addAll(reversed, "a", "b");
        assertEquals("[b1, b, a1, a]", doubled(reversed).toString());
        assertEquals("{k=v, k1=v}", doubled(Collections.singletonMap("k", "v")).toString());
        assertEquals(Arrays.asList(1, 1010), doubled(Arrays.asList(1)));
        assertArrayEquals(new int[] {1, 2, 1, 2}, (int[]) doubled(new int[] {1, 2}));
    }

    @Test
    public void inputsAreWrittenAsJava() throws Exception {
        Replays replays = replays(TAKE);
        Object pair = Access.open(replays.loader.loadClass("p.Pair").getDeclaredConstructors()[0]).newInstance("x", 3);
        Object[] values = {pair, '\n', 2L, Float.NaN, Collections.singletonMap("\u00e9", null)};
        assertEquals("new Object[] {new Pair(\"x\", 3), '\\n', 2L, Float.NaN,"
                + " filled(new java.util.LinkedHashMap(), new Object[] {\"\\u00e9\", null})}",
                new Expressions(new Visibility("p.Main"), replays.snapshotter).of(values));
    }
}
