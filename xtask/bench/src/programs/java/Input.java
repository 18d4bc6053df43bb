package bench;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the same input on every run. Text is mostly plain, with a little that needs escaping or is not ASCII. */
final class Input {
    private static final String[] WORDS = ("the of and to a in is for that with on as by at from this order report "
        + "market city river season team price update network service garden history window morning council "
        + "delivery project energy school travel number system village quarter library weather station product "
        + "new early public small local several important available recent careful opens builds follows keeps "
        + "returned announced measured improved between during without against").split(" ");
    private static final String[] RARE_WORDS = {"café", "\"quoted\"", "R&D", "it's", "and/or", "—", "東京", "<5%"};
    private static final String[] SYLLABLES = "an ber cha del en fi gar ho is jo ka lin mar no ol pe ri son".split(" ");

    private final Random random = new Random(20_260_101);

    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    String word() {
        return oneOf(WORDS);
    }

    String words(int least, int most) {
        return joined(between(least, most), " ", () -> oneIn(40) ? oneOf(RARE_WORDS) : word());
    }

    String sentence() {
        return capitalised(words(5, 16)) + (oneIn(3) ? ", " + words(3, 8) : "") + ".";
    }

    String name() {
        return joined(2, " ", () -> capitalised(joined(between(2, 4), "", () -> oneOf(SYLLABLES))));
    }

    String email() {
        return name().toLowerCase(Locale.ROOT).replace(' ', '.') + "@example.org";
    }

    String path() {
        return "/" + word() + "/" + word() + "-" + between(1, 9999);
    }

    String date() {
        return String.format(Locale.ROOT, "%d-%02d-%02d", between(2015, 2025), between(1, 12), between(1, 28));
    }

    double price() {
        return between(50, 50_000) / 100.0;
    }

    static <T> List<T> list(int count, Supplier<T> each) {
        return Stream.generate(each).limit(count).collect(Collectors.toList());
    }

    static String joined(int count, String separator, Supplier<String> each) {
        return String.join(separator, list(count, each));
    }

    private static String capitalised(String text) {
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }
}
