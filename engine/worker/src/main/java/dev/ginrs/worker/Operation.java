package dev.ginrs.worker;

/**
 * One request of the engine. The engine names the implementing class, relative to this package; Gson fills its fields
 * from the request and sends back whatever {@link #run} returns. Byte arrays travel as Base64.
 */
public interface Operation {
    Object run(Channel channel) throws Exception;
}
