package dev.ginrs.worker.inputs;

import dev.ginrs.worker.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Varies strings. */
final class Texts {
    private static final Pattern TOKEN = Pattern.compile("[\\p{L}\\p{N}]+|.", Pattern.DOTALL);
    private static final int[] BUFFER_SIZES = {64, 128, 256, 512, 1024, 2048, 4096, 8192};
    private static final int LARGEST_ALPHABET = 6;
    private static final int LONGEST_JUMBLE = 20;

    private final Random random;
    private final Supplier<String> words;
    private final IntSupplier lengths;

    Texts(Random random, Supplier<String> words, IntSupplier lengths) {
        this.random = random;
        this.words = words;
        this.lengths = lengths;
    }

    String vary(String text) {
        int start = random.nextInt(text.length() + 1);
        int end = Math.min(text.length(), start + 1 + random.nextInt(4));
        String head = text.substring(0, start);
        String part = text.substring(start, end);
        String tail = text.substring(end);
        switch (text.length() > Scalars.LONGEST ? 0 : random.nextInt(18)) {
            case 0:
                return random.nextBoolean() ? head : part + tail;
            case 1:
                return head + tail;
            case 2:
                return random.nextInt(4) == 0
                        ? text + (random.nextBoolean() ? " " : "") + part + tail
                        : head + part + part + tail;
            case 3:
                return inOneCase(text);
            case 4:
                return head + inOneCase(part) + tail;
            case 5:
                return random.nextInt(3) > 0 ? resize(text, lengths.getAsInt()) : acrossBuffers(head, part + tail);
            case 6:
            case 7:
                return words.get() + text;
            case 8:
            case 9:
                return text + words.get();
            case 10:
                return head + words.get() + tail;
            case 11:
            case 12:
                return head + words.get() + part + tail;
            case 13:
            case 14:
                return withTokens(text, 1, old -> words.get());
            default:
                return withTokens(text, 1 + random.nextInt(LARGEST_ALPHABET), this::jumble);
        }
    }

    /** Replaces one occurrence, in any case, or else any token. */
    String replace(String text, String old, String now) {
        List<Integer> starts = new ArrayList<>();
        for (int i = 0; i < text.length() && !old.isEmpty(); i++) {
            if (text.regionMatches(true, i, old, 0, old.length())) {
                starts.add(i);
            }
        }
        if (starts.isEmpty()) {
            return withTokens(text, 1, token -> now);
        }
        int start = Lists.pick(starts, random);
        return text.substring(0, start) + now + text.substring(start + old.length());
    }

    String resize(String text, long length) {
        if (length < 0 || length > Scalars.LONGEST) {
            return text;
        }
        StringBuilder resized = new StringBuilder(text);
        String filler = text.isEmpty() || random.nextBoolean() ? words.get() : text;
        while (resized.length() < length) {
            resized.append(filler);
        }
        return resized.substring(0, (int) length);
    }

    private String inOneCase(String text) {
        return random.nextBoolean() ? text.toUpperCase(Locale.ROOT) : text.toLowerCase(Locale.ROOT);
    }

    /** Code that works in chunks goes wrong where a chunk ends, so this puts a word's last character just there. */
    private String acrossBuffers(String head, String tail) {
        String word = words.get();
        int gap = BUFFER_SIZES[random.nextInt(BUFFER_SIZES.length)] - head.length() - word.length() + 1;
        String filler = head.isEmpty() ? " " : head.substring(head.length() - 1);
        return head + String.join("", Collections.nCopies(Math.max(0, gap), filler)) + word + tail;
    }

    /** A parser's rules meet each other most often in a text that is dense with a few tokens. */
    private String jumble(List<String> alphabet) {
        return Stream.generate(() -> Lists.pick(alphabet, random)).limit(2 + random.nextInt(LONGEST_JUMBLE))
                .collect(Collectors.joining());
    }

    /** Replaces up to so many tokens in a row. */
    private String withTokens(String text, int count, Function<List<String>, String> replacement) {
        List<String> tokens = new ArrayList<>();
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            tokens.add(token.group());
        }
        if (tokens.isEmpty()) {
            return words.get();
        }
        int start = random.nextInt(Math.max(1, tokens.size() - count + 1));
        int end = Math.min(tokens.size(), start + count);
        return String.join("", tokens.subList(0, start)) + replacement.apply(tokens.subList(start, end))
                + String.join("", tokens.subList(end, tokens.size()));
    }
}
