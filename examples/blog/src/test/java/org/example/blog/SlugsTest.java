package org.example.blog;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlugsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', value = {
        "Hello, World!           | hello-world",
        "Top 10 tips for 2024    | top-10-tips-for-2024",
        "Crème brûlée            | creme-brulee",
        "Don't panic             | dont-panic",
        "It’s here               | its-here",
        "Salt & pepper           | salt-and-pepper",
        "Q&amp;A                 | q-and-a",
        "Why <em>tests</em> lie  | why-tests-lie",
        "(Almost) -- done...     | almost-done",
        "???                     | untitled",
    })
    void titlesBecomeWordsAndHyphens(String title, String slug) {
        assertEquals(slug, Slugs.of(title));
    }

    @Test
    void aLongTitleIsCutBetweenWords() {
        String title = "Everything you always wanted to know about Java";
        assertEquals("everything-you-always-wanted-to-know", Slugs.of(title));
    }

    @Test
    void aLongWordIsCutAtTheLimit() {
        assertEquals("a".repeat(Slugs.MAX_LENGTH), Slugs.of("a".repeat(100)));
    }

    @Test
    void aTitleIsRequired() {
        assertThrows(IllegalArgumentException.class, () -> Slugs.of(null));
    }
}
