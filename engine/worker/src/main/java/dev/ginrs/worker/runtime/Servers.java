package dev.ginrs.worker.runtime;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.nio.channels.NetworkChannel;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The servers that tests start in this JVM. Like {@link Effects}, it is on the boot class path. */
public final class Servers {
    /** Sockets whose port is not known yet, since they are reported before they are bound. */
    private static final Queue<Object> BINDING = new ConcurrentLinkedQueue<>();
    /** Ports, and the addresses of Unix sockets. */
    private static final Set<Object> OWN = ConcurrentHashMap.newKeySet();
    private static volatile boolean allowed;
    private static volatile boolean tookFixedPort;

    private Servers() {
    }

    /** Tests may start servers. Code that is called with made-up arguments may not. */
    public static void allow(boolean wanted) {
        allowed = wanted;
    }

    /** Whether a server has asked for a certain port since the last call. No other worker can have it meanwhile. */
    public static boolean takeFixedPort() {
        boolean seen = tookFixedPort;
        tookFixedPort = false;
        return seen;
    }

    static boolean admit(Object socket, Object address) {
        if (allowed) {
            learnPorts();
            BINDING.add(socket);
            if (address instanceof InetSocketAddress && ((InetSocketAddress) address).getPort() != 0) {
                tookFixedPort = true;
            }
        }
        return allowed;
    }

    static boolean isOwn(SocketAddress address) {
        learnPorts();
        return OWN.contains(key(address))
                && (!(address instanceof InetSocketAddress) || isHere(((InetSocketAddress) address).getAddress()));
    }

    /** Says whether the calling thread is in a JDBC driver, and the address on the loopback. */
    static boolean isLocalDatabase(SocketAddress address) {
        InetAddress host = address instanceof InetSocketAddress ? ((InetSocketAddress) address).getAddress() : null;
        if (host == null || !host.isLoopbackAddress()) {
            return false;
        }
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            // Drivers connect in a class that is named for its part, on the caller's thread or on one of their own.
            if (frame.getClassName().matches("(?i).*(jdbc|sql).*\\.\\w*(driver|connection|datasource)[\\w$]*")) {
                return true;
            }
        }
        return false;
    }

    private static boolean isHere(InetAddress host) {
        try {
            return host != null && (host.isLoopbackAddress() || host.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(host) != null);
        } catch (IOException unknown) {
            return false;
        }
    }

    private static void learnPorts() {
        for (Object socket : BINDING) {
            try {
                SocketAddress bound = addressOf(socket);
                if (bound != null) {
                    OWN.add(key(bound));
                    BINDING.remove(socket);
                }
            } catch (IOException closed) {
                BINDING.remove(socket);
            }
        }
    }

    private static SocketAddress addressOf(Object socket) throws IOException {
        if (socket instanceof ServerSocket) {
            return ((ServerSocket) socket).getLocalSocketAddress();
        }
        return socket instanceof DatagramSocket ? ((DatagramSocket) socket).getLocalSocketAddress()
                : ((NetworkChannel) socket).getLocalAddress();
    }

    private static Object key(SocketAddress address) {
        return address instanceof InetSocketAddress ? (Object) ((InetSocketAddress) address).getPort() : address;
    }
}
