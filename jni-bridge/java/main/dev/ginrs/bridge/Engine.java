package dev.ginrs.bridge;

import com.google.gson.Gson;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One run of the engine. */
public final class Engine {
    private static final Gson JSON = new Gson();
    private static final long POLL_MILLIS = 100;
    private static final long SHUTDOWN_SECONDS = 8;

    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean cancelled;

    /**
     * Runs a {@link Request}, given as JSON, and serves the host until it ends. Interrupting this thread or shutting
     * the JVM down cancels it.
     */
    public void run(String request, Host host) throws EngineException {
        NativeLibrary.load();
        Thread hook = new Thread(this::cancelAndWait, "gin-shutdown");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            long run = Native.start(request);
            try {
                serve(run, host);
            } finally {
                Native.close(run);
            }
        } finally {
            ended.countDown();
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException shuttingDown) {
                // The hook is running, and has nothing left to wait for.
            }
        }
    }

    /** Asks the run to stop. Any thread may call this, at any time. */
    public void cancel() {
        cancelled = true;
    }

    private void cancelAndWait() {
        cancel();
        try {
            ended.await(SHUTDOWN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void serve(long run, Host host) throws EngineException {
        while (true) {
            if (cancelled || Thread.currentThread().isInterrupted()) {
                Native.cancel(run);
            }
            Event event = JSON.fromJson(Native.poll(run, POLL_MILLIS), Event.class);
            if (event == null) {
                continue;
            }
            switch (event.kind) {
                case "debug":
                    host.debug(event.text);
                    break;
                case "info":
                    host.info(event.text);
                    break;
                case "warn":
                    host.warn(event.text);
                    break;
                case "progress":
                    host.progress(event.text);
                    break;
                case "print":
                    host.print(event.text);
                    break;
                case "resolve":
                case "resolveWithDependencies":
                    Native.answer(run, JSON.toJson(resolve(host, event)));
                    break;
                case "describe":
                    Native.answer(run, JSON.toJson(host.describe(new File(event.text), new File(event.file))));
                    break;
                case "end":
                    if (event.code != 0) {
                        throw new EngineException(event.code, event.text);
                    }
                    return;
                default:
                    throw new IllegalStateException("unknown event " + event.kind);
            }
        }
    }

    private static Map<String, Object> resolve(Host host, Event event) {
        boolean isAlone = event.kind.equals("resolve");
        List<String> coordinates = Arrays.asList((isAlone ? event.text + "@jar" : event.text).split(","));
        try {
            NestedBuild build = host.fetch(coordinates, new File(event.file));
            if (build != null) {
                return Collections.singletonMap("build", build);
            }
            return Collections.singletonMap("paths", isAlone
                    ? Collections.singletonList(host.resolve(event.text).getAbsolutePath())
                    : host.resolveWithDependencies(coordinates));
        } catch (IOException failure) {
            return Collections.singletonMap("failure", String.valueOf(failure.getMessage()));
        }
    }

    private static final class Event {
        private String kind;
        private String text;
        private String file;
        private int code;
    }
}
