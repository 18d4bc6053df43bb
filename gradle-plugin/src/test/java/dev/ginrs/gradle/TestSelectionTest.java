package dev.ginrs.gradle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ginrs.bridge.Request;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class TestSelectionTest {
    private static final List<String> NONE = Collections.emptyList();

    @Test
    void classesOfOnePackageShareAPattern() {
        Request.TestRun run = select(NONE, NONE, "a", "a/B.class", "a/B$1.class", "a/B$C.class", "module-info.class");
        assertEquals(Arrays.asList("%regex[a/(?:B|B\\x{24}C)\\.class]"), run.includes);
        assertEquals(NONE, run.excludes);
    }

    @Test
    void aFilterThatMatchesNothingExcludesEverything() {
        assertEquals(Arrays.asList("**/*"), select(Arrays.asList("Other"), NONE, "a/B.class").excludes);
    }

    @Test
    void patternsChooseWhatTheFiltersDo() {
        Random random = new Random(1);
        int chosen = 0;
        for (int round = 0; round < 20_000; round++) {
            String owner = word(random, "p", "q.", "") + word(random, "p.", "") + word(random, "A", "AB", "B$A");
            String method = word(random, "p", "pA", "q");
            List<String> includes = Arrays.asList(filter(random), filter(random));
            List<String> excludes = Arrays.asList(filter(random));
            String file = owner.replace('.', '/') + ".class";
            Request.TestRun run = select(includes, excludes, file);
            boolean expected = filtersMatch(includes, owner, method) && !filtersMatch(excludes, owner, method);
            boolean found = patternsMatch(run.includes, file, method) && !patternsMatch(run.excludes, file, method);
            assertEquals(expected, found, includes + " less " + excludes + " on " + owner + "." + method);
            chosen += found ? 1 : 0;
        }
        assertTrue(chosen > 1000);
    }

    private static Request.TestRun select(List<String> includes, List<String> excludes, String... files) {
        Request.TestRun run = new Request.TestRun();
        new TestSelection(includes, excludes).addTo(run, Arrays.asList(files));
        return run;
    }

    private static String word(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String filter(Random random) {
        StringBuilder filter = new StringBuilder();
        for (int parts = 1 + random.nextInt(4); parts > 0; parts--) {
            filter.append(word(random, "*", "*", ".", "p", "q", "A", "B", "$"));
        }
        return filter.toString();
    }

    private static boolean filtersMatch(List<String> filters, String owner, String method) {
        return filters.stream().anyMatch(filter -> {
            String name = Character.isUpperCase(filter.charAt(0)) ? owner.replaceFirst(".*\\.", "") : owner;
            String regex = Pattern.quote(filter).replace("*", "\\E.*\\Q");
            return name.matches(regex) || (name + "." + method).matches(regex);
        });
    }

    private static boolean patternsMatch(List<String> patterns, String file, String method) {
        return patterns.stream().filter(pattern -> pattern.startsWith("%regex[")).anyMatch(pattern -> {
            String[] halves = pattern.substring("%regex[".length(), pattern.length() - 1).split("#");
            return file.matches(halves[0]) && (halves.length == 1 || method.matches(halves[1]));
        });
    }
}
