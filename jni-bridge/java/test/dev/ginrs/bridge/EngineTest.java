package dev.ginrs.bridge;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineTest {
    @TempDir
    private Path folder;

    @AfterEach
    void forgetTheChosenDirectory() {
        System.clearProperty(NativeLibrary.DIRECTORY_PROPERTY);
    }

    @Test
    void badInputArrivesWithItsMessageIntact() {
        String request = request("budget", "soon \uD83D\uDE00");
        EngineException failure = assertThrows(EngineException.class, () -> new Engine().run(request, new Listener()));
        assertTrue(failure.getMessage().contains("`soon \uD83D\uDE00`"), failure.getMessage());
        assertFalse(failure.isFault());
    }

    @Test
    void theHostIsServedOnTheCallingThread() {
        Listener host = new Listener();
        assertThrows(EngineException.class, () -> new Engine().run(request("patchCount", "1"), host));
        assertEquals(Thread.currentThread(), host.warnedOn.get(0));
    }

    @Test
    void aHostThatThrowsEndsTheRunAndReleasesItsFolder() {
        Listener broken = new Listener() {
            @Override
            public void warn(String message) {
                throw new UnsupportedOperationException();
            }
        };
        String request = request("patchCount", "1");
        assertThrows(UnsupportedOperationException.class, () -> new Engine().run(request, broken));
        EngineException next = assertThrows(EngineException.class, () -> new Engine().run(request, new Listener()));
        assertFalse(next.getMessage().contains("another run"), next.getMessage());
    }

    @Test
    void aPanicBecomesAnException() throws EngineException {
        NativeLibrary.load();
        long run = Native.start("{}");
        RuntimeException panic = assertThrows(RuntimeException.class, () -> Native.answer(run, "unasked"));
        assertTrue(panic.getMessage().contains("panic"), panic.getMessage());
        Native.close(run);
    }

    @Test
    void twoClassLoadersEachRunTheEngineAndLeaveNoFile() throws Exception {
        Path copies = folder.resolve("copies");
        System.setProperty(NativeLibrary.DIRECTORY_PROPERTY, copies.toString());
        try (URLClassLoader first = newLoader(); URLClassLoader second = newLoader()) {
            Throwable fromFirst = failureIn(first);
            Throwable fromSecond = failureIn(second);
            assertNotSame(fromFirst.getClass(), fromSecond.getClass());
            assertTrue(fromFirst.getMessage().contains("Did you mean `seed`?"), fromFirst.getMessage());
            assertEquals(fromFirst.getMessage(), fromSecond.getMessage());
        }
        try (Stream<Path> left = Files.list(copies)) {
            assertEquals(File.separatorChar == '/' ? 0 : 2, left.count());
        }
    }

    @Test
    void anUnusableDirectoryIsNamedWithTheRemedy() throws Exception {
        Path file = Files.createFile(folder.resolve("file"));
        System.setProperty(NativeLibrary.DIRECTORY_PROPERTY, file.toString());
        try (URLClassLoader loader = newLoader()) {
            String message = failureIn(loader).getMessage();
            assertTrue(message.contains(file.toString()) && message.contains("noexec"), message);
        }
    }

    @Test
    void noPlatformIsTakenForAnother() {
        assertEquals("macos-aarch64", NativeLibrary.classifier("Mac OS X", "aarch64"));
        assertEquals("windows-x86_64", NativeLibrary.classifier("Windows 11", "amd64"));
        assertEquals("sunos-sparcv9", NativeLibrary.classifier("SunOS", "sparcv9"));
    }

    private String request(String option, String value) {
        Request.Project project = new Request.Project();
        project.root = folder.toString();
        project.buildDirectory = folder.resolve("target").toString();
        return new Request("improve", project, Collections.singletonMap(option, value)).toJson();
    }

    private static URLClassLoader newLoader() {
        URL[] path = Stream.of(Engine.class, Gson.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation()).toArray(URL[]::new);
        return new URLClassLoader(path, ClassLoader.getSystemClassLoader().getParent());
    }

    private Throwable failureIn(ClassLoader loader) throws ReflectiveOperationException {
        Object engine = loader.loadClass(Engine.class.getName()).getConstructor().newInstance();
        Method run = engine.getClass().getMethod("run", String.class, loader.loadClass(Host.class.getName()));
        String request = request("sede", "1");
        return assertThrows(InvocationTargetException.class, () -> run.invoke(engine, request, null)).getCause();
    }

    private static class Listener implements Host {
        private final List<Thread> warnedOn = new ArrayList<>();

        @Override
        public void debug(String message) {
        }

        @Override
        public void info(String message) {
        }

        @Override
        public void warn(String message) {
            warnedOn.add(Thread.currentThread());
        }

        @Override
        public void progress(String line) {
        }

        @Override
        public File resolve(String coordinates) throws IOException {
            throw new IOException("no repository");
        }

        @Override
        public NestedBuild describe(File root, File description) {
            throw new UnsupportedOperationException("no build");
        }
    }
}
