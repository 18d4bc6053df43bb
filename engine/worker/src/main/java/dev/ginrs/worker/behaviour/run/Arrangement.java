package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Unrecordable;
import java.util.Locale;

/** Makes the receiver and arguments of one call, with the classes of one version. */
public interface Arrangement {
    /** A step that throws is reported as the cause of an {@link InvocationTargetException}. */
    Object[] build(Side side) throws Unrecordable, ReflectiveOperationException;

    /** The default locale for the call, or null to leave it. */
    Locale locale();
}
