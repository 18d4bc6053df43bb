package dev.ginrs.worker;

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
import java.util.Collections;

/**
 * A connection to the engine. A request is two lines: an operation's name and its JSON. The answer is any number of
 * {@code event} lines and then one {@code reply} or {@code error} line.
 */
public final class Channel {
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
                send("reply", Protocol.GSON.fromJson(request, Protocol.operation(name)).run(this));
            } catch (Throwable fault) {
                // A variant can fill the heap that it shares with this thread. The engine then blames it for the death.
                if (fault instanceof OutOfMemoryError && name.equals("testing.RunVariant")) {
                    throw (OutOfMemoryError) fault;
                }
                StringWriter trace = new StringWriter();
                fault.printStackTrace(new PrintWriter(trace));
                send("error", trace.toString());
            }
        }
    }

    private void send(String kind, Object message) {
        try {
            writeLine(Protocol.GSON.toJson(Collections.singletonMap(kind, message)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void writeLine(String line) throws IOException {
        out.write(line.getBytes(StandardCharsets.UTF_8));
        out.write('\n');
        out.flush();
    }
}
