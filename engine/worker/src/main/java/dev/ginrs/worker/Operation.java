package dev.ginrs.worker;

/**
 * One request of the engine. The engine names the implementing class, relative to this package, and {@link Protocol}
 * fills its fields that are not transient. Byte arrays travel as Base64.
 */
public interface Operation {
    /** Gives the reply. Each operation narrows the return type, since the contract test checks the reply against it. */
    Object run(Channel channel) throws Exception;
}
