package dev.ginrs.worker.calls;

import java.nio.charset.Charset;
import java.security.Provider;
import java.security.Security;
import java.util.Currency;
import java.util.Locale;
import java.util.function.Function;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** JDK objects whose fields lead into the JVM's own tables. They are recorded by name, and asked for again. */
enum NamedValue {
    PATTERN(Pattern.class, pattern -> pattern.flags() + ":" + pattern.pattern(), NamedValue::pattern),
    LOCALE(Locale.class, NamedValue::localeName, NamedValue::locale),
    CHARSET(Charset.class, Charset::name, Charset::forName),
    CURRENCY(Currency.class, Currency::getCurrencyCode, Currency::getInstance),
    PROVIDER(Provider.class, Provider::getName, Security::getProvider),
    LOGGER(Logger.class, logger -> String.valueOf(logger.getName()), Logger::getLogger);

    private static final NamedValue[] ALL = values();

    private final Class<?> type;
    private final Function<Object, String> namer;
    private final Function<String, ?> finder;

    <T> NamedValue(Class<T> type, Function<T, String> namer, Function<String, T> finder) {
        this.type = type;
        this.namer = value -> namer.apply(type.cast(value));
        this.finder = finder;
    }

    /** Returns null for any other object. */
    static NamedValue of(Object value) {
        for (NamedValue kind : ALL) {
            if (kind.type.isInstance(value) && Access.isJdk(value.getClass())) {
                return kind;
            }
        }
        return null;
    }

    String nameOf(Object value) {
        return namer.apply(value);
    }

    Object find(String name) {
        return finder.apply(name);
    }

    private static Pattern pattern(String name) {
        String[] parts = name.split(":", 2);
        return Pattern.compile(parts[1], Integer.parseInt(parts[0]));
    }

    /** A language tag loses ill-formed parts, and the three parts alone lose scripts and extensions. */
    private static String localeName(Locale locale) {
        String tag = locale.toLanguageTag();
        return Locale.forLanguageTag(tag).equals(locale) ? tag
                : String.join("\n", locale.getLanguage(), locale.getCountry(), locale.getVariant());
    }

    @SuppressWarnings("deprecation")
    private static Locale locale(String name) {
        String[] parts = name.split("\n", 3);
        return parts.length == 1 ? Locale.forLanguageTag(name) : new Locale(parts[0], parts[1], parts[2]);
    }
}
