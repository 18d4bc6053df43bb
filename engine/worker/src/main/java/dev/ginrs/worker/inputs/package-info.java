/**
 * What the behaviour check, benchmarks and test generation all know of inputs: the ways to make a type, the JDK's
 * harmless values, the scalars that are worth trying, what source in a package can name, and how to write a literal.
 */
package dev.ginrs.worker.inputs;
