package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.Recipe;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes words from the texts that reach the change, since pieces of valid input combine into new valid input. */
final class Tokens {
    private static final int MOST = 1500;
    private static final int LONGEST_PHRASE = 48;
    private static final Pattern TOKEN =
            Pattern.compile("</?\\w+>?|&#?\\w+;|\\\\\\w+|[\\w.+-]{1,24}|([^\\w\\s])\\1{0,3}");

    private final Set<String> known = new HashSet<>();
    private final List<String> words;

    /** New tokens are added to {@code words}. */
    Tokens(List<String> words) {
        this.words = words;
    }

    void learn(Script script) {
        script.steps.stream()
                .flatMap(Script::partsOf)
                .filter(part -> part.kind == Recipe.Kind.LITERAL && part.value instanceof String)
                .map(part -> (String) part.value)
                .forEach(this::learn);
    }

    private void learn(String text) {
        add(text.length() <= LONGEST_PHRASE ? text.trim() : "");
        for (Matcher token = TOKEN.matcher(text); known.size() < MOST && token.find(); ) {
            add(token.group());
        }
    }

    private void add(String word) {
        if (!word.isEmpty() && known.size() < MOST && known.add(word)) {
            words.add(word);
        }
    }
}
