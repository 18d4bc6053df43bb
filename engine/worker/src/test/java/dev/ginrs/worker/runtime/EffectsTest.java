package dev.ginrs.worker.runtime;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Calls the guards on effects as the JDK's hooked methods would. Nothing is really written, started or reached. */
public class EffectsTest {
    @Rule
    public final TemporaryFolder temporary = new TemporaryFolder();

    private Path own;
    private Path other;

    @Before
    public void confine() throws IOException {
        own = temporary.newFolder("own").toPath().toRealPath();
        other = temporary.newFolder("own-neighbour").toPath().toRealPath();
        Effects.confineTo(own.toString());
        Effects.takeWrite();
    }

    @After
    public void release() {
        Effects.release();
        Effects.allowExternal(false);
        Effects.takeExternal();
        Servers.allow(false);
    }

    private static void assertRefused(String effect, Runnable action) {
        assertEquals("gin stopped code that " + effect,
                assertThrows(SecurityException.class, action::run).getMessage());
        assertEquals(effect, Effects.takeExternal());
    }

    @Test
    public void onlyTheOwnFolderMayBeWritten() {
        Writes.open(other.resolve("file"), "r");
        assertFalse(Effects.takeWrite());
        Writes.content(own.resolve("new/file"));
        assertTrue(Effects.takeWrite());
        String effect = "writes to " + other.resolve("file");
        assertRefused(effect, () -> Writes.open(other.resolve("file"), "rw"));
        assertRefused(effect, () -> Writes.entry(own.resolve("../own-neighbour/file").toFile()));
    }

    @Test
    public void aLinkMayBeRemovedButNotWrittenThrough() throws IOException {
        Path link = Files.createSymbolicLink(own.resolve("link"), other.resolve("absent"));
        assertRefused("writes to " + other.resolve("absent"), () -> Writes.content(link));
        Writes.entry(link);
        assertTrue(Effects.takeWrite());
    }

    @Test
    public void anExitIsStoppedAndRemembered() {
        assertThrows(SecurityException.class, () -> Effects.exit(0));
        assertTrue(Effects.takeExit());
        assertFalse(Effects.takeExit());
    }

    @Test
    public void anAllowedEffectIsStillReported() {
        assertRefused("starts a process", () -> Effects.process(new String[] {"tool"}));
        Effects.allowExternal(true);
        Effects.process(new String[] {"java"});
        assertFalse(Effects.hasRefused());
        assertEquals("starts a JVM", Effects.takeExternal());
    }

    @Test
    public void aServerMayBeReachedOnlyIfATestStartedIt() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused("opens a socket", () -> Effects.bind(server, null));
            assertRefused("opens a socket", () -> Effects.connect(server.getLocalSocketAddress()));
            Servers.allow(true);
            Effects.bind(server, null);
            Effects.connect(server.getLocalSocketAddress());
            assertNull(Effects.takeExternal());
        }
    }
}
