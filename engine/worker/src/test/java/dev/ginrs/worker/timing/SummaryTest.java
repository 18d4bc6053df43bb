package dev.ginrs.worker.timing;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import org.junit.Test;

public class SummaryTest {
    @Test
    public void valuesAreSummedUpByKindSizeAndRange() {
        assertEquals("String 75%, null 25%; length 0 to 3, median 1; 67% all ASCII",
                Summary.of(Arrays.asList("", "\u00e9", "abc", null)));
        assertEquals("Integer; from -1 to 9, median 2", Summary.of(Arrays.asList(9, -1, 2)));
    }

    @Test
    public void anExampleIsOneShortLine() {
        assertEquals("\"a\\nb\"", Summary.example("a\nb"));
        assertEquals(65, Summary.example(String.join("", Collections.nCopies(500, "x"))).length());
        assertEquals("int[] of 3", Summary.example(new int[3]));
    }
}
