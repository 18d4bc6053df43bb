package org.example.blog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The list of posts on the front page. */
public final class Index {
    private Index() {
    }

    /** Returns the titles in alphabetical order, without the spaces round them. */
    public static List<String> of(String... titles) {
        List<String> entries = new ArrayList<>(titles.length);
        for (String title : titles) {
            entries.add(title.trim());
            Collections.sort(entries);
        }
        return entries;
    }
}
