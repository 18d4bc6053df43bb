package dev.ginrs.maven;

/** A build that cannot be described. The message names the cause and the remedy. */
final class UnusableBuild extends RuntimeException {
    UnusableBuild(String message) {
        super(message);
    }

    UnusableBuild(String message, Exception cause) {
        super(message + ": " + cause.getMessage(), cause);
    }
}
