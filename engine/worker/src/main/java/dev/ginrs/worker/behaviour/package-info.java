/**
 * Decides whether a variant of a method behaves as the original does; {@code docs/behaviour.md} has the rules.
 *
 * <p>{@code code} reads the two versions' bytecode and runs nothing: it says what is forbidden, and what must be seen.
 * {@code run} runs one version on one input and describes all that it did. {@code inputs} makes and shrinks inputs,
 * from what {@link dev.ginrs.worker.inputs} knows of types and values.
 */
package dev.ginrs.worker.behaviour;
