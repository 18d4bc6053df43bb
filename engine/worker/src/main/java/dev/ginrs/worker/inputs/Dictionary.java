package dev.ginrs.worker.inputs;

import com.github.curiousoddman.rgxgen.RgxGen;
import com.github.curiousoddman.rgxgen.config.RgxGenOption;
import com.github.curiousoddman.rgxgen.config.RgxGenProperties;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words and numbers from the code under test, with strings that match those of its words that are patterns. */
public final class Dictionary {
    private static final Pattern LOOKS_LIKE_PATTERN = Pattern.compile("[\\[(|*+?^$\\\\.{]");
    private static final Pattern HUGE_REPETITION = Pattern.compile("\\{\\d*,?\\d{3}");
    private static final int SAMPLES = 24;
    private static final int MOST_PATTERNS = 200;
    private static final int LONGEST_WORD = 256;

    final List<String> words = new ArrayList<>();
    final List<Number> numbers = new ArrayList<>();

    public Dictionary(Collection<Object> constants, Random random) {
        Set<String> found = new LinkedHashSet<>();
        int patterns = 0;
        for (Object constant : constants) {
            if (constant instanceof Number) {
                numbers.add((Number) constant);
            } else if (constant instanceof String) {
                String word = (String) constant;
                // The recipe of a concatenation marks its operands with \1.
                Collections.addAll(found, word.split("\u0001"));
                if (LOOKS_LIKE_PATTERN.matcher(word).find() && patterns++ < MOST_PATTERNS) {
                    found.addAll(matches(word, random));
                }
            }
        }
        found.stream().filter(word -> !word.isEmpty() && word.length() <= LONGEST_WORD).forEach(words::add);
    }

    /** Takes words and numbers just as they are. */
    public Dictionary(Stream<Object> values) {
        values.forEach(value -> {
            if (value instanceof Number) {
                numbers.add((Number) value);
            } else {
                words.add((String) value);
            }
        });
    }

    public List<String> words() {
        return words;
    }

    private static List<String> matches(String pattern, Random random) {
        if (HUGE_REPETITION.matcher(pattern).find()) {
            return Collections.emptyList();
        }
        RgxGenProperties properties = new RgxGenProperties();
        RgxGenOption.INFINITE_PATTERN_REPETITION.setInProperties(properties, 3);
        try {
            Pattern.compile(pattern);
            RgxGen generator = RgxGen.parse(properties, portable(pattern));
            return Stream.generate(() -> generator.generate(random)).limit(SAMPLES).collect(Collectors.toList());
        } catch (RuntimeException notAPatternItKnows) {
            return Collections.emptyList();
        }
    }

    /** The generator knows neither inline flags nor POSIX classes. */
    private static String portable(String pattern) {
        return pattern.replaceAll("\\(\\?[idmsuxU]+\\)", "").replaceAll("\\\\p\\{(Alpha|Alnum|Lower|Upper)}", "\\\\w")
                .replace("\\p{Digit}", "\\d").replaceAll("\\\\p\\{(Space|Blank)}", "\\\\s")
                .replaceAll("\\\\p\\{(Punct|Graph|Print|ASCII)}", "\\\\S").replaceAll("\\\\[AzZ]", "");
    }
}
