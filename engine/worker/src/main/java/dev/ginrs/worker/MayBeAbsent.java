package dev.ginrs.worker;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Marks a field that a message may leave out, because it belongs to only some variants of one of the engine's enums.
 * On a class, it marks every field. A value that is merely optional is sent as null, and needs no mark.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface MayBeAbsent {
}
