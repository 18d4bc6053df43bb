package dev.ginrs.gradle;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.gradle.api.file.FileSystemLocation;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;

/** Options as a build script gives them. The engine parses and checks their text. */
public abstract class Options {
    private final Map<String, String> unknown = new TreeMap<>();

    /** Groovy calls this for a misspelt name, which goes along for the engine to name the nearest. */
    public void propertyMissing(String name, Object value) {
        unknown.put(name, String.valueOf(value));
    }

    abstract Map<String, Property<?>> byName();

    @SuppressWarnings("unchecked")
    void inherit(Options parent) {
        Map<String, Property<?>> inherited = parent.byName();
        byName().forEach((name, property) -> ((Property<Object>) property).convention(inherited.get(name)));
    }

    Map<String, String> unknown() {
        return unknown;
    }

    static String text(Object value) {
        if (value instanceof Provider) {
            return text(((Provider<?>) value).get());
        }
        if (value instanceof FileSystemLocation) {
            return ((FileSystemLocation) value).getAsFile().getPath();
        }
        if (value instanceof Duration) {
            return ((Duration) value).toMillis() + "ms";
        }
        if (value instanceof Iterable && !(value instanceof Path)) {
            StringJoiner items = new StringJoiner(",");
            ((Iterable<?>) value).forEach(item -> items.add(text(item)));
            return items.toString();
        }
        return value.toString();
    }
}
