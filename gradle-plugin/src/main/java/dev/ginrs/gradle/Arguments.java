package dev.ginrs.gradle;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.gradle.api.Task;
import org.gradle.process.CommandLineArgumentProvider;

/** A command line, whose providers are asked late because they may read what other tasks write. */
final class Arguments {
    private final List<Object> parts = new ArrayList<>();

    /** A list that is declared to hold strings may hold Groovy's. */
    void add(Iterable<?> arguments) {
        arguments.forEach(argument -> parts.add(String.valueOf(argument)));
    }

    void add(String... arguments) {
        add(Arrays.asList(arguments));
    }

    void add(CommandLineArgumentProvider provider) {
        // The configuration cache stores a task only with itself.
        boolean holdsTask = Arrays.stream(provider.getClass().getDeclaredFields())
                .anyMatch(field -> Task.class.isAssignableFrom(field.getType()));
        if (holdsTask) {
            add(provider.asArguments());
        } else {
            parts.add(provider);
        }
    }

    List<String> get() {
        List<String> arguments = new ArrayList<>();
        for (Object part : parts) {
            Iterable<?> provided = part instanceof String ? Arrays.asList(part)
                    : ((CommandLineArgumentProvider) part).asArguments();
            provided.forEach(argument -> arguments.add(String.valueOf(argument)));
        }
        return arguments;
    }
}
