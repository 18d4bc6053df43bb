package dev.ginrs.worker.inputs;

import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists the harmless ways to make the JDK's common types. No made-up input calls any other part of the JDK. */
public final class JdkMakers {
    /** Each entry has a class, a member (none for a constructor), and the simple names of its parameters' types. */
    private static final String COMMON =
            "lang.StringBuilder#(String) lang.StringBuffer#(String) io.StringReader#(String) io.StringWriter#()"
            + " io.ByteArrayInputStream#(byte[]) io.ByteArrayOutputStream#() nio.ByteBuffer#wrap(byte[])"
            + " nio.CharBuffer#wrap(char[]) math.BigInteger#valueOf(long) math.BigDecimal#valueOf(double)"
            + " util.Date#(long) time.LocalDate#ofEpochDay(long) util.UUID#(long,long) util.Optional#empty()"
            + " util.Optional#of(Object) util.Random#(long)";
    /** These reach more values than their counterparts below, but read less well in a test. */
    private static final String ONLY_COMPARISON =
            "util.BitSet#valueOf(long[]) time.Instant#ofEpochMilli(long) time.Duration#ofMillis(long)"
            + " util.Locale#forLanguageTag(String) util.Scanner#(String)";
    /** The behaviour check has a {@link Sample} for those that could name any file, and no use for the rest. */
    private static final String ONLY_TESTS =
            "lang.IllegalStateException#(String) io.IOException#(String) io.PrintWriter#(Writer)"
            + " io.PrintStream#(OutputStream) io.BufferedReader#(Reader) io.DataInputStream#(InputStream)"
            + " io.DataOutputStream#(OutputStream) io.File#(String) math.BigDecimal#valueOf(long)"
            + " math.MathContext#DECIMAL32 net.URI#create(String) nio.charset.StandardCharsets#UTF_8"
            + " nio.charset.StandardCharsets#US_ASCII nio.charset.StandardCharsets#ISO_8859_1"
            + " nio.charset.StandardCharsets#UTF_16 nio.file.Paths#get(String,String[]) text.SimpleDateFormat#(String)"
            + " text.DecimalFormat#(String) text.DecimalFormat#() text.ParsePosition#(int) text.FieldPosition#(int)"
            + " text.MessageFormat#(String) time.Instant#ofEpochSecond(long) time.Duration#ofSeconds(long)"
            + " time.LocalTime#ofSecondOfDay(long) time.LocalDateTime#of(LocalDate,LocalTime) time.ZoneOffset#UTC"
            + " time.Period#ofDays(int) time.Year#of(int) time.YearMonth#of(int,int) time.Clock#fixed(Instant,ZoneId)"
            + " time.ZonedDateTime#ofInstant(Instant,ZoneId) time.OffsetDateTime#ofInstant(Instant,ZoneId)"
            + " time.format.DateTimeFormatter#ISO_DATE util.GregorianCalendar#(int,int,int)"
            + " util.GregorianCalendar#(int,int,int,int,int,int) util.TimeZone#getTimeZone(String) util.Locale#US"
            + " util.Locale#GERMANY util.Locale#ROOT util.Currency#getInstance(Locale) util.BitSet#valueOf(byte[])"
            + " util.OptionalInt#of(int) util.List#iterator() util.List#stream() util.Collections#reverseOrder()"
            + " util.Collections#enumeration(Collection) util.AbstractMap$SimpleEntry#(Object,Object)"
            + " util.regex.Pattern#compile(String) util.regex.Pattern#matcher(CharSequence)"
            + " util.concurrent.atomic.AtomicInteger#(int) util.concurrent.atomic.AtomicLong#(long)"
            + " util.concurrent.atomic.AtomicBoolean#(boolean) util.concurrent.atomic.AtomicReference#(Object)";

    private static final List<Member> FOR_COMPARISON = parse(COMMON + " " + ONLY_COMPARISON);
    private static final List<Member> FOR_TESTS = parse(COMMON + " " + ONLY_TESTS);

    private JdkMakers() {
    }

    /**
     * Leaves out comparables, for which literals serve better, and offers dates and streams only where they are asked
     * for, since the project may target a Java without them.
     */
    public static Stream<Member> forTests(Class<?> type) {
        return FOR_TESTS.stream().filter(source -> type != Comparable.class && type.isAssignableFrom(resultOf(source)))
                .filter(source -> type.getName().startsWith("java.time") || type.getName().contains(".stream.")
                        || !resultOf(source).getName().matches("java\\.(time|util\\.stream).*"));
    }

    /** Lists constructors and static methods that touch nothing but the heap, whatever their arguments. */
    static List<Executable> forComparison(Class<?> type) {
        return FOR_COMPARISON.stream().filter(maker -> type.isAssignableFrom(maker.getDeclaringClass()))
                .map(Executable.class::cast).collect(Collectors.toList());
    }

    private static Class<?> resultOf(Member source) {
        return Types.raw(Types.result(source));
    }

    private static List<Member> parse(String table) {
        return Stream.of(table.split(" ")).flatMap(JdkMakers::find).collect(Collectors.toList());
    }

    private static Stream<Member> find(String entry) {
        String[] parts = entry.split("#");
        try {
            Class<?> type = Class.forName("java." + parts[0]);
            if (!parts[1].endsWith(")")) {
                return Stream.of(type.getField(parts[1]));
            }
            return Stream.<Executable>concat(Stream.of(type.getConstructors()), Stream.of(type.getMethods()))
                    .filter(each -> !each.isSynthetic() && parts[1].equals(spelling(each))).limit(1).map(each -> each);
        } catch (ReflectiveOperationException notInThisJdk) {
            return Stream.empty();
        }
    }

    private static String spelling(Executable executable) {
        String name = executable instanceof Method ? executable.getName() : "";
        return Stream.of(executable.getParameterTypes()).map(Class::getSimpleName)
                .collect(Collectors.joining(",", name + "(", ")"));
    }
}
