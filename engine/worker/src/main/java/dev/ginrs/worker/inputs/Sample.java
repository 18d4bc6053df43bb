package dev.ginrs.worker.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.calls.Literals;
import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A value of one of the JDK's classes that is not made from made-up arguments, with its text as Java. */
public final class Sample implements Serializable {
    /**
     * These locales have odd cases of I, other digits and minus signs, other separators and weeks, or other calendars.
     */
    public static final String[] LOCALES = {"tr-TR", "lt-LT", "ar-EG", "fa-IR", "th-TH-u-nu-thai", "de-DE",
        "fr-FR", "sv-SE", "ja-JP-u-ca-japanese", "en-US"};
    /** These zones have summer time, also at midnight and by half an hour, odd offsets, or a day that was skipped. */
    public static final String[] ZONES = {"America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe",
        "Asia/Kathmandu", "Pacific/Apia", "UTC"};

    private static final List<Sample> ALL = new ArrayList<>();

    static {
        // Relative names, which stay inside the worker's own folder.
        add(Path.class, "Paths.get", Paths::get, "gin-input", "gin-input/a.txt");
        add(File.class, "new File", File::new, "gin-input", "gin-input/a.txt");
        add(Charset.class, "Charset.forName", Charset::forName, "UTF-8", "UTF-16", "ISO-8859-1", "US-ASCII");
        add(URI.class, "URI.create", URI::create, "a", "file:///a/b%20c?d=e#f");
        add(Pattern.class, "Pattern.compile", Pattern::compile, "", "\\s+", "(?i)([a-z])\\d*");
        add(Locale.class, "Locale.forLanguageTag", Locale::forLanguageTag, LOCALES);
        add(ZoneId.class, "ZoneId.of", ZoneId::of, ZONES);
        add(TimeZone.class, "TimeZone.getTimeZone", TimeZone::getTimeZone, ZONES);
        add(Currency.class, "Currency.getInstance", Currency::getInstance, "EUR", "JPY", "KWD");
        add(BigDecimal.class, "new BigDecimal", BigDecimal::new, "0.00", "1", "1.00", "1E+3", "-2.5", "0.125", "1E-7",
                "12345678901234567890.5");
        add(BigInteger.class, "new BigInteger", BigInteger::new, "9223372036854775808", "-18446744073709551617");
        add(LocalDateTime.class, "LocalDateTime.parse", LocalDateTime::parse, "2021-03-14T02:30", "2020-12-31T23:59:59",
                "0001-01-01T00:00");
        add(ZonedDateTime.class, "ZonedDateTime.parse", ZonedDateTime::parse, "2020-02-29T12:00Z",
                "2021-11-07T01:30-04:00[America/New_York]");
        // These subclasses refuse some of Date's methods, and answer others in their own way.
        add(Date.class, "java.sql.Date.valueOf", java.sql.Date::valueOf, "2020-02-29");
        add(Date.class, "java.sql.Time.valueOf", java.sql.Time::valueOf, "23:59:59");
        add(Date.class, "java.sql.Timestamp.valueOf", java.sql.Timestamp::valueOf, "2020-02-29 12:00:00.123");
        add(DateTimeFormatter.class, "DateTimeFormatter.ofPattern", DateTimeFormatter::ofPattern, "uuuu-MM-dd");
    }

    final Class<?> type;
    public final transient Supplier<Object> maker;
    private final String text;

    private Sample(Class<?> type, Supplier<Object> maker, String text) {
        this.type = type;
        this.maker = maker;
        this.text = text;
    }

    public static List<Sample> of(Class<?> type) {
        return Lists.filter(ALL, sample -> sample.type == type);
    }

    private static void add(Class<?> type, String factory, Function<String, Object> maker, String... names) {
        for (String name : names) {
            ALL.add(new Sample(type, () -> maker.apply(name), factory + "(" + Literals.of(name) + ")"));
        }
    }

    private Object readResolve() {
        return Lists.filter(ALL, sample -> sample.text.equals(text)).get(0);
    }

    @Override
    public String toString() {
        return text;
    }
}
