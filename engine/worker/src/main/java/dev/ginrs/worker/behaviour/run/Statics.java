package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The static fields of one loader that a run used. They are put back after it, so that every input starts alike. */
public final class Statics {
    private final ClassLoader loader;
    private final Map<String, Saved> known = new HashMap<>();
    private final Map<String, Saved> touched = new HashMap<>();
    private Unrecordable failure;

    public Statics(ClassLoader loader) {
        this.loader = loader;
    }

    /** Takes {@code pkg.Class.field}, before the field is used. */
    public void touch(String name) {
        if (touched.containsKey(name) || failure != null) {
            return;
        }
        try {
            if (!known.containsKey(name)) {
                int dot = name.lastIndexOf('.');
                Class<?> owner = Class.forName(name.substring(0, dot), false, loader);
                known.put(name, new Saved(Access.open(owner.getDeclaredField(name.substring(dot + 1)))));
            }
            touched.put(name, known.get(name));
        } catch (ReflectiveOperationException | LinkageError | Unrecordable e) {
            failure = new Unrecordable("uses the static field " + name + ", which cannot be compared");
        }
    }

    boolean holds(Object object) {
        return touched.values().stream().anyMatch(saved -> saved.contents.holds(object));
    }

    /** Returns the new values of the fields whose contents are no longer the same. */
    public Map<String, Object> changed() throws Unrecordable {
        if (failure != null) {
            throw failure;
        }
        Map<String, Object> changed = new TreeMap<>();
        touched.forEach((name, saved) -> {
            Object now = Access.read(saved.field, null);
            if ((!Values.isSame(saved.value, now) || saved.contents.hasChanged())
                    && (saved.text == null || !saved.text.equals(Description.orNull(now)))) {
                changed.put(name, now);
            }
        });
        return changed;
    }

    public void restore() throws IllegalAccessException {
        for (Saved saved : touched.values()) {
            saved.contents.restore();
            if (!Modifier.isFinal(saved.field.getModifiers())) {
                saved.field.set(null, saved.value);
            }
        }
        touched.clear();
        failure = null;
    }

    private static final class Saved {
        final Field field;
        final Object value;
        final Checkpoint contents;
        final String text;

        Saved(Field field) throws Unrecordable {
            this.field = field;
            value = Access.read(field, null);
            contents = new Checkpoint(value);
            text = Description.orNull(value);
        }
    }
}
