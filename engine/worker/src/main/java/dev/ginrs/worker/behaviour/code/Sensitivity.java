package dev.ginrs.worker.behaviour.code;

import dev.ginrs.worker.jdk.Trait;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** What calls of the JDK are sensitive to, with the values that bring it out. Inputs are aimed by this table. */
public enum Sensitivity {
    LOCALE(Trait.LOCALE_SENSITIVE,
            "I", "i", "\u0130", "\u00cc", "I\u0300", 1234567, -1234, 1234.5),
    TIME_ZONE(Trait.READS_DEFAULT_ZONE),
    /** Changes of summer time, a leap day, a week that belongs to the next year, and years of odd calendars. */
    DATES(Trait.DATE_SENSITIVE,
            1_615_705_200_000L, 1_636_264_800_000L, 1_615_705_200L, 951_782_400_000L, 1_609_372_800_000L, -1L,
            -12_219_292_800_001L, -62_135_769_600_001L, 253_402_300_800_000L, 86_400_000L, 11_016, -141_428, 1900,
            2000, 2100, "2021-02-29", "2020-02-29", "2021-03-14", "1582-10-10", "24:00", "T02:30:00"),
    CASE(Trait.CASE_SENSITIVE,
            "\u00df", "\u0130", "\u0131", "\u017f", "\u212a", "\u00b5", "\u01c5", "\u0149", "\ufb01", "a\u03a3",
            "\u03c2", "\ud801\udc00", "\ud801\udc28"),
    CHARACTERS(Trait.CHARACTER_SENSITIVE,
            "\u000b", "\f", "\r", "\u001c", "\u0085", "\u00a0", "\u1680", "\u2007", "\u2029", "\u3000", "\u0663",
            "\uff11", "\u00b2", "\u2167", "\u00aa", "_", "\ud835\udfce", "\ud83d"),
    NUMERALS(Trait.NUMERAL_SENSITIVE, "+1", "-0", "007", "0x1F", "1e3", "1.", ".5", "1d", "1,5", "NaN", "Infinity",
            "\u0663", "\uff11", "2147483647", "2147483648", "-2147483648", "4294967297", "9223372036854775808",
            "-9223372036854775808", "9007199254740993"),
    ROUNDING(Trait.ROUNDING_SENSITIVE, 0.49999999999999994, 2.5, -2.5, 1.005, 0.125, 1e7, 1e-4, 1e23,
            4503599627370497.0, 16_777_217, 94_906_267L * 94_906_267L, 3_037_000_499L * 3_037_000_499L,
            999_999_999_999_999_999L),
    /** Calls that fill hash tables. Their order hangs on collisions, and on the hashes of the JVM's own choosing. */
    HASHING(Trait.HASH_SENSITIVE, "Aa", "BB");

    private static final Pattern DIGITS_ONLY = Pattern.compile("('[^']*'|[^A-Za-z']|[yudDHkKhmsSnNAXx]|MM?(?!M))*+");

    public final List<Object> values;
    final Trait trait;

    Sensitivity(Trait trait, Object... values) {
        this.trait = trait;
        this.values = Arrays.asList(values);
    }

    /** The default of the JVM that a call reads, which a program may set at any time; or null. */
    static String defaultReadBy(Value call) {
        if (Instructions.refersTo(call.insn, Trait.READS_DEFAULT_ZONE)) {
            return "the default time zone";
        } else if (!Instructions.refersTo(call.insn, Trait.READS_DEFAULT_LOCALE)) {
            return null;
        }
        boolean isNumeric = call.calls("java/time/format/DateTimeFormatter.ofPattern")
                && call.operand(0).stream().map(Value::literal)
                .allMatch(pattern -> pattern != null && DIGITS_ONLY.matcher(pattern).matches());
        return isNumeric ? null : "the default locale";
    }
}
