package dev.ginrs.worker.jdk;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Test;

public class TraitTest {
    @Test
    public void theTableHasOneSectionForEachTrait() {
        List<String> sections = new ArrayList<>();
        try (Scanner table = new Scanner(Trait.class.getResourceAsStream("methods.txt"), "UTF-8")) {
            table.useDelimiter("\\R").forEachRemaining(sections::add);
        }
        sections.removeIf(line -> !line.matches("\\[\\w+]"));
        assertEquals(Stream.of(Trait.values()).map(trait -> "[" + trait + "]").collect(Collectors.toList()), sections);
    }

    @Test
    public void parametersTellOverloadsApart() {
        assertTrue(Trait.TOTAL.includes("java.lang.String#indexOf(java.lang.String,int)"));
        assertFalse(Trait.TOTAL.includes("java.lang.String#indexOf(int,int,int)"));
        assertTrue(Trait.READS_DEFAULT_LOCALE.includes("java/lang/String", "toLowerCase", "()Ljava/lang/String;"));
        assertFalse(Trait.READS_DEFAULT_LOCALE
                .includes("java/lang/String", "toLowerCase", "(Ljava/util/Locale;)Ljava/lang/String;"));
    }

    @Test
    public void aSingleStarStaysWithinOneName() {
        assertTrue(Trait.RUNS_FUNCTION_AT_ONCE.includesClass("java/util/List"));
        assertFalse(Trait.RUNS_FUNCTION_AT_ONCE.includesClass("java/util/Map$Entry"));
        assertFalse(Trait.RUNS_FUNCTION_AT_ONCE.includesClass("java/util/concurrent/Executor"));
        assertTrue(Trait.THREAD_SAFE.includesClass("java.util.concurrent.ConcurrentHashMap$KeySetView"));
    }

    @Test
    public void whatReadsThePlatformIsNeitherPureNorObservable() {
        for (String method : Arrays.asList("java.lang.Math#random()", "java.lang.Integer#getInteger(java.lang.String)",
                "java.util.Locale#getAvailableLocales()", "java.time.Instant#now()")) {
            assertTrue(method, Trait.READS_PLATFORM.includes(method));
            assertFalse(method, Trait.READ_ONLY.includes(method) || Trait.OBSERVABLE.includes(method));
        }
        assertTrue(Trait.READ_ONLY.includes("java.lang.Math#abs(int)"));
    }

    @Test
    public void anExceptionMayHaveExceptionsOfItsOwn() {
        assertFalse(Trait.SELF_CONTAINED.includes("java.lang.System#exit(int)"));
        assertTrue(Trait.SELF_CONTAINED.includes("java.lang.System#lineSeparator()"));
    }
}
