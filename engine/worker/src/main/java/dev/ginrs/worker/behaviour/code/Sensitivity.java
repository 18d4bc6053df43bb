package dev.ginrs.worker.behaviour.code;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** What calls of the JDK are sensitive to, with the values that bring it out. Inputs are aimed by this table. */
public enum Sensitivity {
    LOCALE("java/lang/String\\.(to(Lower|Upper)Case|format)|[^.]+\\.printf|java/util/(Locale\\.getD|Formatter\\."
            + "|Scanner\\.|Currency\\.get[SD]|\\w*Calendar\\.)|java/text/(?!Norm)\\w+\\.(<init>|get\\w*Instance"
            + "|format\\(Ljava/lang/String)|java/time/format/\\w+\\.(ofPattern|ofLocalized|toFormatter)",
            "I", "i", "\u0130", "\u00cc", "I\u0300", 1234567, -1234, 1234.5),
    TIME_ZONE("java/text/\\w*DateFormat\\.|java/util/(\\w*Calendar\\.|TimeZone\\.getDefault|Date\\.(toString|parse"
            + "|[gs]et(?!Time\\()|<init>\\([IL]))|java/sql/(Date|Time)|java/time/\\w+\\.system"),
    /** Changes of summer time, a leap day, a week that belongs to the next year, and years of odd calendars. */
    DATES("java/time/|java/text/\\w*DateFormat\\.|java/util/(\\w*Calendar|Date)\\.|java/sql/(Date|Time)",
            1_615_705_200_000L, 1_636_264_800_000L, 1_615_705_200L, 951_782_400_000L, 1_609_372_800_000L, -1L,
            -12_219_292_800_001L, -62_135_769_600_001L, 253_402_300_800_000L, 86_400_000L, 11_016, -141_428, 1900,
            2000, 2100, "2021-02-29", "2020-02-29", "2021-03-14", "1582-10-10", "24:00", "T02:30:00"),
    CASE("java/lang/(String|Character)\\.(to(Lower|Upper|Title)Case|\\w+IgnoreCase|regionMatches|is(Lower|Upper))",
            "\u00df", "\u0130", "\u0131", "\u017f", "\u212a", "\u00b5", "\u01c5", "\u0149", "\ufb01", "a\u03a3",
            "\u03c2", "\ud801\udc00", "\ud801\udc28"),
    CHARACTERS("java/lang/Character\\.(is|digit|getNumeric)|java/util/(regex/|StringTokenizer)|java/text/Normalizer"
            + "|java/lang/String\\w*\\.(trim|strip|isBlank|lines|split|matches|replace[AF]|codePoint|reverse|getBytes)",
            "\u000b", "\f", "\r", "\u001c", "\u0085", "\u00a0", "\u1680", "\u2007", "\u2029", "\u3000", "\u0663",
            "\uff11", "\u00b2", "\u2167", "\u00aa", "_", "\ud835\udfce", "\ud83d"),
    NUMERALS("java/lang/\\w+\\.(parse|decode|valueOf\\(Ljava/lang/String)|java/math/\\w+\\.<init>\\(Ljava/lang/String"
            + "|java/text/\\w+\\.parse", "+1", "-0", "007", "0x1F", "1e3", "1.", ".5", "1d", "1,5", "NaN", "Infinity",
            "\u0663", "\uff11", "2147483647", "2147483648", "-2147483648", "4294967297", "9223372036854775808",
            "-9223372036854775808", "9007199254740993"),
    ROUNDING("java/lang/(\\w*Math|Double|Float)\\.|java/math/|java/text/\\w*(Number|Decimal)Format\\."
            + "|java/lang/String\\.format", 0.49999999999999994, 2.5, -2.5, 1.005, 0.125, 1e7, 1e-4, 1e23,
            4503599627370497.0, 16_777_217, 94_906_267L * 94_906_267L, 3_037_000_499L * 3_037_000_499L,
            999_999_999_999_999_999L),
    /** Calls that fill hash tables. Their order hangs on collisions, and on the hashes of the JVM's own choosing. */
    HASHING("java/util/(\\w*Hash\\w+\\.|Set\\.|Map\\.|stream/Collectors\\.(to(Set|Map)|groupingBy))", "Aa", "BB");

    private static final Pattern OF_PATTERN = Pattern.compile("java/time/format/DateTimeFormatter\\.ofPattern");
    private static final Pattern DIGITS_ONLY = Pattern.compile("('[^']*'|[^A-Za-z']|[yudDHkKhmsSnNAXx]|MM?(?!M))*+");

    public final List<Object> values;
    private final Pattern calls;

    Sensitivity(String calls, Object... values) {
        this.calls = Pattern.compile(calls);
        this.values = Arrays.asList(values);
    }

    boolean concerns(AbstractInsnNode insn) {
        MethodInsnNode call = Instructions.callOf(insn);
        return call != null && Instructions.calls(call, calls);
    }

    /** The default of the JVM that a call reads, which a program may set at any time; or null. */
    static String defaultReadBy(Value call) {
        if (TIME_ZONE.concerns(call.insn)) {
            return "the default time zone";
        } else if (!LOCALE.concerns(call.insn) || Instructions.names(call.insn).matches(".*\\(.*/Locale;.*\\).*")) {
            return null;
        }
        boolean isNumeric = Instructions.calls(call.insn, OF_PATTERN) && call.operand(0).stream().map(Value::literal)
                .allMatch(pattern -> pattern != null && DIGITS_ONLY.matcher(pattern).matches());
        return isNumeric ? null : "the default locale";
    }
}
