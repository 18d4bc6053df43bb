package dev.ginrs.worker.jfr;

import static org.junit.Assert.assertEquals;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.Test;

public class LostSamplesTest {
    private static final long PERIOD = ProfileWorkload.PERIOD.toNanos();

    private final LostSamples lost = new LostSamples(stack -> stack.get(0).method.name);
    private long now;

    @Test
    public void lostTimeGoesWhereTheRecorderSeesLess() {
        spend("parse", 60, 60);
        spend("copy", 40, 4);
        assertEquals(Collections.singletonMap("copy", 36L), madeUp());
    }

    @Test
    public void safepointsDoNotMoveSamplesThatWereRecorded() {
        spend("caller", 100, 10);
        spend("inlined", 0, 90);
        spend(LostSamples.ELSEWHERE, 90, 0);
        assertEquals(Collections.emptyMap(), madeUp());
    }

    @Test
    public void timeThatIsLostElsewhereIsNotTheProjects() {
        spend("parse", 50, 45);
        spend(LostSamples.ELSEWHERE, 50, 0);
        assertEquals(Collections.singletonMap("parse", 5L), madeUp());
    }

    private void spend(String method, int sighted, int recorded) {
        List<StackFrame> stack = StackFrame.of(new StackTraceElement[] {new StackTraceElement("A", method, null, 1)});
        for (int i = 0; i < sighted; i++) {
            lost.sighted(stack, PERIOD);
        }
        for (int i = 0; i < recorded; i++) {
            now += PERIOD;
            lost.recorded(stack, now);
        }
    }

    private Map<String, Long> madeUp() {
        Map<String, Long> counts = new TreeMap<>();
        lost.forEach((stack, count) -> counts.merge(stack.get(0).method.name, count, Long::sum));
        return counts;
    }
}
