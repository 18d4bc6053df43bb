package dev.ginrs.worker;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.google.gson.JsonParseException;
import java.util.List;
import org.junit.Test;

/** Checks that a message with a wrong field is refused wherever the field lies. */
public class ProtocolTest {
    private enum Colour { RED }

    private static final class Message {
        List<MethodRef> methods;
        Colour colour;
        byte[] bytes;
        @MayBeAbsent
        String remark;
        transient int local;
    }

    private static Message read(String method, String rest) {
        String json = "{'methods': [{'name': 'm', " + method + "}], 'bytes': 'AQI=', " + rest + "}";
        return Protocol.GSON.fromJson(json.replace('\'', '"'), Message.class);
    }

    private static String refusal(String method, String rest) {
        return assertThrows(JsonParseException.class, () -> read(method, rest)).getMessage().replaceFirst(".*[.$]", "");
    }

    @Test
    public void aWholeMessageIsReadAndWrittenWithItsNulls() {
        Message message = read("'class': 'A', 'descriptor': null", "'colour': 'RED'");
        assertArrayEquals(new byte[] {1, 2}, message.bytes);
        assertEquals("{'methods':[{'class':'A','name':'m','descriptor':null}],'colour':'RED','bytes':'AQI=',"
                + "'remark':null}", Protocol.GSON.toJson(message).replace('"', '\''));
    }

    @Test
    public void aMissingOrUnknownNameIsAnError() {
        String whole = "'class': 'A', 'descriptor': '()V'";
        assertEquals("MethodRef needs the field descriptor", refusal("'class': 'A'", "'colour': null"));
        assertEquals("MethodRef has no field owner", refusal(whole + ", 'owner': 'A'", "'colour': null"));
        assertEquals("Message has no field local", refusal(whole, "'colour': null, 'local': 1"));
        assertEquals("Colour has no constant \"BLUE\"", refusal(whole, "'colour': 'BLUE'"));
    }
}
