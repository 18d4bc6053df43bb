package dev.ginrs.worker;

import dev.ginrs.worker.runtime.Effects;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * Each line on standard input, a port and a token, asks for one more channel. The end of input means that the engine
 * is gone, however it went, and ends this JVM.
 */
public final class Main {
    private Main() {
    }

    public static void main(String[] arguments) {
        try {
            Thread.currentThread().setName("gin-control");
            BufferedReader control = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = control.readLine(); line != null; line = control.readLine()) {
                String[] words = line.split(" ");
                Socket socket = new Socket(Proxy.NO_PROXY);
                InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
                socket.connect(new InetSocketAddress(loopback, Integer.parseInt(words[0])));
                new Thread(new Channel(socket, words[1])::serve, "gin-channel").start();
            }
        } catch (IOException | RuntimeException fault) {
            fault.printStackTrace();
        } finally {
            halt();
        }
    }

    static void halt() {
        Effects.release();
        Runtime.getRuntime().halt(0);
    }
}
