package dev.ginrs.worker;

import com.google.gson.JsonElement;
import java.lang.reflect.Type;

/** Reads a message as another operation's request or reply, and sends it back, to show that both sides agree on it. */
public final class Echo implements Operation {
    private String operation;
    private boolean isReply;
    private JsonElement message;

    @Override
    public Object run(Channel channel) throws ReflectiveOperationException {
        Class<?> request = Protocol.operation(operation);
        Type type = isReply ? request.getMethod("run", Channel.class).getGenericReturnType() : request;
        if (type == Object.class) {
            throw new IllegalStateException("`run` must declare the type of its reply");
        }
        return Protocol.GSON.fromJson(message, type);
    }
}
