package dev.ginrs.worker;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.TypeAdapter;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Collections;

/**
 * A connection to the engine. A request is two lines: an operation's name and its JSON. The answer is any number of
 * {@code event} lines and then one {@code reply} or {@code error} line.
 */
public final class Channel {
    private static final Gson GSON = new GsonBuilder()
            .disableHtmlEscaping()
            .serializeNulls()
            .registerTypeAdapter(byte[].class, new Base64Adapter().nullSafe())
            .create();

    private final BufferedReader in;
    private final OutputStream out;

    Channel(Socket socket, String token) throws IOException {
        socket.setTcpNoDelay(true);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        out = new BufferedOutputStream(socket.getOutputStream());
        writeLine(token);
    }

    /** Tells the engine something at once, so that it survives this JVM's death. It also restarts the time-out. */
    public void event(Object event) {
        send("event", event);
    }

    void serve() {
        try {
            answerRequests();
        } catch (IOException | UncheckedIOException closed) {
            // The engine has hung up, and nobody is left to tell.
        } catch (VirtualMachineError exhausted) {
            Main.halt();
        }
    }

    private void answerRequests() throws IOException {
        for (String name = in.readLine(); name != null; name = in.readLine()) {
            String request = in.readLine();
            try {
                Class<?> type = Class.forName(Channel.class.getPackage().getName() + "." + name);
                send("reply", GSON.fromJson(request, type.asSubclass(Operation.class)).run(this));
            } catch (Throwable fault) {
                StringWriter trace = new StringWriter();
                fault.printStackTrace(new PrintWriter(trace));
                send("error", trace.toString());
            }
        }
    }

    private void send(String kind, Object message) {
        try {
            writeLine(GSON.toJson(Collections.singletonMap(kind, message)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void writeLine(String line) throws IOException {
        out.write(line.getBytes(StandardCharsets.UTF_8));
        out.write('\n');
        out.flush();
    }

    private static final class Base64Adapter extends TypeAdapter<byte[]> {
        @Override
        public void write(JsonWriter writer, byte[] bytes) throws IOException {
            writer.value(Base64.getEncoder().encodeToString(bytes));
        }

        @Override
        public byte[] read(JsonReader reader) throws IOException {
            return Base64.getDecoder().decode(reader.nextString());
        }
    }
}
