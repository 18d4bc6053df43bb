package org.example.blog;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Year;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ArchiveTest {
    private final Archive archive = new Archive();

    @Test
    void aPostIsFoundAtItsAddress() {
        assertEquals("/2024/first-post", archive.publish(Year.of(2024), "First post"));
        assertEquals(Optional.of("First post"), archive.titleAt("/2024/first-post"));
        assertEquals(Optional.empty(), archive.titleAt("/2023/first-post"));
        List<String> index = Index.of("News", " First post", "Hello", "About", "Travel", "Books", "Recipes ", "Music");
        assertEquals(List.of("About", "Books", "First post", "Hello", "Music", "News", "Recipes", "Travel"), index);
    }

    @Test
    void aTitleIsNumberedOnlyWithinItsYear() {
        archive.publish(Year.of(2024), "News");
        assertEquals("/2024/news-2", archive.publish(Year.of(2024), "News!"));
        assertEquals("/2024/news-3", archive.publish(Year.of(2024), "news"));
        assertEquals("/2025/news", archive.publish(Year.of(2025), "News"));
    }
}
