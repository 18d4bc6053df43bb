package dev.ginrs.worker.jfr;

import static org.junit.Assert.assertEquals;

import dev.ginrs.worker.Lists;
import java.util.Arrays;
import org.junit.Test;

public class SampleReaderTest {
    @Test
    public void aMethodCountsOnceHoweverManyOfItsLinesAndLambdasAreOnTheStack() {
        Profile profile = new Profile();
        new SampleReader("A"::equals, profile).charge(StackFrame.of(new StackTraceElement[] {
            frame("lambda$walk$0", 4), frame("walk", 3), frame("walk", 7), frame("main", 9),
        }), 5);
        assertEquals(Arrays.asList(5L, 0L, 0L, 5L), Lists.map(profile.frames, it -> it.onStack - it.repeated));
    }

    private static StackTraceElement frame(String method, int line) {
        return new StackTraceElement("A", method, null, line);
    }
}
