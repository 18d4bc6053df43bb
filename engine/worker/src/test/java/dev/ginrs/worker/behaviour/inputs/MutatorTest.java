package dev.ginrs.worker.behaviour.inputs;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.code.Body;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.run.Observation;
import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.TinyProject;
import dev.ginrs.worker.inputs.Dictionary;
import dev.ginrs.worker.runtime.GlobalState;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Checks that made-up inputs fit their types, follow from the seed, and can be shrunk. */
public class MutatorTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static Side side;

    @BeforeClass
    public static void loadMethod() throws Exception {
        Map<String, byte[]> classes = TinyProject.open(FOLDER.getRoot(), "public class Main {"
                + " public static int use(Map<String, List<Long>> table, Collection<Character> letters) {"
                + " int sum = 0; for (Character each : letters) { sum++; }"
                + " for (List<Long> all : table.values()) { for (Long each : all) { sum++; } } return sum; } }");
        MethodRef target = new MethodRef("p.Main", "use", "(Ljava/util/Map;Ljava/util/Collection;)I");
        Body body = Body.of(classes, target);
        side = new Side(body.program(), body.program(), Evidence.of(body, body, any -> true).get(0), target, false);
    }

    private static List<Input> inputs(long seed) {
        Dictionary words = new Dictionary(Stream.of("needle"));
        Mutator mutator = new Mutator(side, words, words, Collections.emptySet(), Collections.emptyList(),
                new Random(seed));
        return Lists.generate(200, i -> mutator.vary(mutator.invent(), Collections.emptyList()));
    }

    private static String text(Input input) {
        return input.text(side.callee.executable());
    }

    @Test
    public void aSeedRepeatsItsInputs() {
        assertEquals(inputs(1), inputs(1));
        assertNotEquals(inputs(1), inputs(2));
    }

    @Test
    public void elementsHaveTheTypesThatTheSignatureGives() throws Exception {
        GlobalState state = new GlobalState();
        int returned = 0;
        try {
            for (Input input : inputs(3)) {
                Observation seen = side.run(input, 1_000_000, true);
                assertFalse(text(input), seen.tell(Observation.ENDING, null).startsWith("throws ClassCast"));
                returned += seen.returns() ? 1 : 0;
            }
        } finally {
            state.restore();
        }
        assertTrue(returned + " calls returned", returned > 100);
    }

    @Test
    public void shrinkingKeepsOnlyWhatMatters() {
        Predicate<Input> shows = input -> text(input).contains("needle");
        Input start = Collections.max(Lists.filter(inputs(4), shows), Comparator.comparing(Input::size));
        Input shrunk = Shrinker.shrink(start, shows, () -> true);
        assertEquals(Recipe.literal("needle"), shrunk.roots.get(1).parts.get(0));
        assertEquals(2, shrunk.roots.get(1).parts.size());
    }
}
