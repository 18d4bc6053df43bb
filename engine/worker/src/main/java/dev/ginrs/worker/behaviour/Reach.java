package dev.ginrs.worker.behaviour;

/** Which inputs are tried. The engine narrows it each time that the original hangs in the JDK or ends the JVM. */
public enum Reach {
    ANY,
    MODEST,
    RECORDED
}
