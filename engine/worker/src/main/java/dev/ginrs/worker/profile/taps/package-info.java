/**
 * What profiled code calls. The package is on the boot class path, so that the JDK's own code can call it too, and may
 * use nothing else of the worker.
 */
package dev.ginrs.worker.profile.taps;
