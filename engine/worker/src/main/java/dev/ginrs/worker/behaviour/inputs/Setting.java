package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.behaviour.code.Sensitivity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;

/** A default of the JVM that one call runs under. */
final class Setting {
    static final Setting NONE = new Setting("", () -> { });
    /** Odd cases of I, other digits and minus signs, other separators and weeks, and other calendars. */
    static final String[] LOCALES = {"tr-TR", "lt-LT", "ar-EG", "fa-IR", "th-TH-u-nu-thai", "de-DE", "fr-FR", "sv-SE",
        "ja-JP-u-ca-japanese", "en-US"};
    /** Summer time, also at midnight and by half an hour, odd offsets, and a day that was skipped. */
    static final String[] ZONES = {"America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu",
        "Pacific/Apia", "UTC"};

    private static final List<Setting> OF_LOCALE = new ArrayList<>();
    private static final List<Setting> OF_ZONE = new ArrayList<>();

    static {
        for (String tag : LOCALES) {
            Locale locale = Locale.forLanguageTag(tag);
            String text = "Locale.forLanguageTag(\"" + tag + "\")); ";
            OF_LOCALE.add(new Setting("Locale.setDefault(" + text, () -> Locale.setDefault(locale)));
        }
        OF_LOCALE.add(new Setting("Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY); ",
                () -> Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY)));
        for (String id : ZONES) {
            OF_ZONE.add(new Setting("TimeZone.setDefault(TimeZone.getTimeZone(\"" + id + "\")); ",
                    () -> TimeZone.setDefault(TimeZone.getTimeZone(id))));
        }
    }

    final String text;
    final Runnable apply;

    private Setting(String text, Runnable apply) {
        this.text = text;
        this.apply = apply;
    }

    /** Any code may reach a library that reads a default, so each is tried now and then. */
    static Setting draw(Set<Sensitivity> aims, Random random) {
        boolean dated = aims.contains(Sensitivity.TIME_ZONE) || aims.contains(Sensitivity.DATES);
        List<Setting> from = random.nextInt(dated ? 3 : 32) == 0 ? OF_ZONE
                : random.nextInt(aims.contains(Sensitivity.LOCALE) ? 2 : 8) == 0 ? OF_LOCALE : null;
        return from == null ? NONE : from.get(random.nextInt(from.size()));
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }
}
