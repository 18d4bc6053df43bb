package dev.ginrs.worker.boundary;

import static org.junit.Assert.assertTrue;

import dev.ginrs.worker.behaviour.inputs.Recipe;
import java.util.stream.LongStream;
import org.junit.Test;

public class GrowthTest {
    private static boolean canGrow(String text, String regex) {
        Script script = Script.EMPTY.then(Recipe.literal(text));
        return LongStream.range(0, 200).mapToObj(seed -> (String) new Growth(seed, script).at(0.02).last().value)
                .anyMatch(grown -> grown.matches(regex));
    }

    @Test
    public void bracketsAndTagsAreNested() {
        assertTrue(canGrow("a [b](c)", "a \\[{17}b]{17}\\(c\\)"));
        assertTrue(canGrow("<p><i>x</i></p>", "<p>(<i>){17}x(</i>){17}</p>"));
    }

    @Test
    public void wholeLinesAreRepeated() {
        assertTrue(canGrow("key: |\n  text\nend", "key: \\|\n(  text\n){9,}end"));
    }
}
