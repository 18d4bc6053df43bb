package org.example.blog;

import java.text.Normalizer;
import java.util.Locale;

/** Turns titles into the part of an address that names a post. */
public final class Slugs {
    static final int MAX_LENGTH = 40;

    private Slugs() {
    }

    /** Returns lower-case ASCII words joined by hyphens, or "untitled" if the title has none. */
    public static String of(String title) {
        if (title == null) {
            throw new IllegalArgumentException("a post needs a title");
        }
        String slug = Normalizer.normalize(title, Normalizer.Form.NFD).toLowerCase(Locale.ROOT);
        slug = slug.replaceAll("</?[a-z][a-z0-9]*>", "");
        slug = slug.replaceAll("[\\p{M}'\u2019]", "");
        slug = slug.replaceAll("&(amp;)?", " and ");
        slug = slug.replaceAll("[^a-z0-9]+", "-");
        slug = slug.replaceAll("^-|-$", "");
        return slug.isEmpty() ? "untitled" : shorten(slug);
    }

    private static String shorten(String slug) {
        if (slug.length() <= MAX_LENGTH) {
            return slug;
        }
        int lastBreak = slug.lastIndexOf('-', MAX_LENGTH);
        return slug.substring(0, lastBreak > 0 ? lastBreak : MAX_LENGTH);
    }
}
