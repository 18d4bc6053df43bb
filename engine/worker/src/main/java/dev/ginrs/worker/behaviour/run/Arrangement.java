package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.InvocationTargetException;

/** Makes the receiver and arguments of one call, with the classes of one version. */
public interface Arrangement {
    /** A step that throws is reported as the cause of an {@link InvocationTargetException}. */
    Object[] build(Side side) throws Unrecordable, ReflectiveOperationException;

    /** Sets the JVM's default locale or time zone for the call, if it is to run under another. */
    void settle();
}
