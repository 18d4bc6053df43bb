package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.code.Sensitivity;
import dev.ginrs.worker.inputs.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;

/** A default of the JVM that one call runs under. */
public final class JvmDefault {
    public static final JvmDefault NONE = new JvmDefault("", () -> { });

    private static final List<JvmDefault> OF_LOCALE = new ArrayList<>();
    private static final List<JvmDefault> OF_ZONE = new ArrayList<>();

    static {
        for (String tag : Sample.LOCALES) {
            Locale locale = Locale.forLanguageTag(tag);
            String text = "Locale.forLanguageTag(\"" + tag + "\")); ";
            OF_LOCALE.add(new JvmDefault("Locale.setDefault(" + text, () -> Locale.setDefault(locale)));
        }
        OF_LOCALE.add(new JvmDefault("Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY); ",
                () -> Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY)));
        for (String id : Sample.ZONES) {
            OF_ZONE.add(new JvmDefault("TimeZone.setDefault(TimeZone.getTimeZone(\"" + id + "\")); ",
                    () -> TimeZone.setDefault(TimeZone.getTimeZone(id))));
        }
    }

    public final String text;
    public final Runnable apply;

    private JvmDefault(String text, Runnable apply) {
        this.text = text;
        this.apply = apply;
    }

    /** Any code may reach a library that reads a default, so each is tried now and then. */
    static JvmDefault draw(Set<Sensitivity> aims, Random random) {
        boolean dated = aims.contains(Sensitivity.TIME_ZONE) || aims.contains(Sensitivity.DATES);
        List<JvmDefault> from = random.nextInt(dated ? 3 : 32) == 0 ? OF_ZONE
                : random.nextInt(aims.contains(Sensitivity.LOCALE) ? 2 : 8) == 0 ? OF_LOCALE : null;
        return from == null ? NONE : Lists.pick(from, random);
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
