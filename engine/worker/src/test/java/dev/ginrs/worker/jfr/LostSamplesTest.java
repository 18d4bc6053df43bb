package dev.ginrs.worker.jfr;

import static org.junit.Assert.assertEquals;

import dev.ginrs.worker.Lists;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.Test;

public class LostSamplesTest {
    private static final long PERIOD = ProfileWorkload.PERIOD.toNanos();

    private final LostSamples lost = new LostSamples(stack -> Lists.map(stack, frame -> frame.method.name));

    @Test
    public void lostTimeGoesWhereTheRecorderSeesNothing() {
        spend(60, 60, "parse");
        spend(40, 0, "copy");
        assertEquals(Collections.singletonMap("copy", 40L), madeUp());
    }

    @Test
    public void aLostSampleCountsAsMuchAsOneThatWasKept() {
        spend(60, 12, "parse");
        spend(40, 0, "copy");
        assertEquals(Collections.singletonMap("copy", 8L), madeUp());
    }

    @Test
    public void safepointsDoNotMoveInlinedCodeToItsCaller() {
        spend(100, 2, "caller");
        spend(0, 18, "inlined", "caller");
        spend(90, 0);
        assertEquals(Collections.emptyMap(), madeUp());
    }

    private void spend(int sighted, int recorded, String... methods) {
        List<StackFrame> stack = StackFrame.of(Stream.of(methods)
                .map(method -> new StackTraceElement("A", method, null, 1)).toArray(StackTraceElement[]::new));
        for (int i = 0; i < sighted; i++) {
            lost.sighted(stack, PERIOD);
        }
        for (int i = 0; i < recorded; i++) {
            lost.recorded(stack);
        }
    }

    private Map<String, Long> madeUp() {
        Map<String, Long> counts = new TreeMap<>();
        lost.forEach((stack, count) -> counts.merge(stack.get(0).method.name, count, Long::sum));
        return counts;
    }
}
