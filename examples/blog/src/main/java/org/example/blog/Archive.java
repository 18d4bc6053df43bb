package org.example.blog;

import java.time.Year;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The published posts, each at an address of its own. */
public final class Archive {
    private final Map<String, String> titles = new HashMap<>();

    /** Returns the new post's address. A title that is taken in that year gets a number. */
    public String publish(Year year, String title) {
        String plain = "/" + year + "/" + Slugs.of(title);
        String address = plain;
        for (int number = 2; titles.containsKey(address); number++) {
            address = plain + "-" + number;
        }
        titles.put(address, title);
        return address;
    }

    public Optional<String> titleAt(String address) {
        return Optional.ofNullable(titles.get(address));
    }
}
