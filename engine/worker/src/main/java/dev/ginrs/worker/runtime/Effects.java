package dev.ginrs.worker.runtime;

import java.io.File;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;

/**
 * What code does outside its JVM. The JDK's own methods call in here (see {@link EffectHooks}), so this class is on
 * the boot class path and uses nothing but the JDK, and no nested class.
 */
public final class Effects {
    private static Set<String> resources = new HashSet<>();
    private static volatile String ownFolder;
    private static volatile boolean externalAllowed;
    private static volatile boolean databaseAllowed;
    private static volatile boolean askedForDatabase;
    private static volatile String external;
    private static volatile boolean exited;
    private static volatile boolean wrote;

    private Effects() {
    }

    /** From now on exits are refused, and so are sockets, processes and writes outside the folder. */
    public static void confineTo(String folder) throws IOException {
        ownFolder = Paths.get(folder).toRealPath() + File.separator;
    }

    public static void release() {
        ownFolder = null;
    }

    public static void allowExternal(boolean allowed) {
        externalAllowed = allowed;
    }

    /** Lets JDBC drivers connect to this machine's loopback. */
    public static void allowDatabase(boolean allowed) {
        databaseAllowed = allowed;
    }

    /** Whether a JDBC driver has tried to connect to the loopback since the last call. */
    public static boolean takeDatabase() {
        boolean seen = askedForDatabase;
        askedForDatabase = false;
        return seen;
    }

    public static boolean externalAllowed() {
        return externalAllowed;
    }

    /** The first reach outside since the last call, such as "opens a socket", or null. */
    public static String takeExternal() {
        String seen = external;
        external = null;
        return seen;
    }

    public static boolean takeExit() {
        boolean seen = exited;
        exited = false;
        return seen;
    }

    /** Whether a file in the worker's own folder may have changed since the last call. */
    public static boolean takeWrite() {
        boolean seen = wrote;
        wrote = false;
        return seen;
    }

    /** Returns as a verb phrase what was done outside the heap since the last call, or null. */
    public static String takeAny() {
        String reached = takeExternal();
        boolean hasWritten = takeWrite();
        boolean hasExited = takeExit();
        return reached != null ? reached : hasWritten ? "writes or deletes files" : hasExited ? "exits the JVM" : null;
    }

    /** The names of the resources that were looked for since the last call, where those are watched. */
    public static synchronized Set<String> takeResources() {
        Set<String> seen = resources;
        resources = new HashSet<>();
        return seen;
    }

    /** Whether a reach outside was refused since {@link #takeExternal}. */
    public static boolean hasRefused() {
        return external != null && !externalAllowed;
    }

    @SuppressWarnings("removal")
    public static void exit(int status) {
        if (ownFolder != null && !Guests.isOne()) {
            // A test that expects the exit catches it with a security manager.
            SecurityManager manager = System.getSecurityManager();
            if (manager != null) {
                manager.checkExit(status);
            }
            exited = true;
            throw new SecurityException("tried to exit the JVM");
        }
    }

    public static synchronized void resource(Object name) {
        resources.add(String.valueOf(name));
    }

    public static void bind(Object socket, Object address) {
        if (!Servers.admit(socket, address)) {
            reach("opens a socket");
        }
    }

    public static void connect(Object address) {
        if (address == null || Servers.isOwn((SocketAddress) address)) {
            return;
        }
        boolean isDatabase = Servers.isLocalDatabase((SocketAddress) address);
        if (isDatabase) {
            askedForDatabase = true;
        }
        if (!isDatabase || !databaseAllowed) {
            reach("opens a socket");
        }
    }

    public static void connect(Object host, int port) {
        connect(new InetSocketAddress((InetAddress) host, port));
    }

    public static void send(Object packet) {
        if (packet != null && ((DatagramPacket) packet).getAddress() != null) {
            connect(((DatagramPacket) packet).getSocketAddress());
        }
    }

    public static void launch(Object builder) {
        if (!externalAllowed) {
            Guests.confine((ProcessBuilder) builder);
        }
    }

    public static void process(Object command) {
        String effect = Guests.effectOf((String[]) command);
        if (effect != null) {
            reach(effect);
        }
    }

    static boolean isConfined() {
        return ownFolder != null;
    }

    /** Takes a path without links. */
    static void change(String path) {
        String folder = ownFolder;
        if (folder != null && path.startsWith(folder)) {
            wrote = true;
        } else {
            reach("writes to " + path);
        }
    }

    static void reach(String what) {
        if (ownFolder == null || Guests.isBuildAtWork()) {
            return;
        }
        if (external == null) {
            external = what;
        }
        if (!externalAllowed) {
            throw new SecurityException("gin stopped code that " + what);
        }
    }
}
