/**
 * Compares two versions of a project as code outside it sees them; {@code docs/behaviour.md} has the rules.
 *
 * <p>An input is a script of public calls, which each version follows with its own objects. Scripts come from the tests
 * and are then varied. No field of the project's classes is ever compared, so a change may alter all that is private.
 */
package dev.ginrs.worker.boundary;
