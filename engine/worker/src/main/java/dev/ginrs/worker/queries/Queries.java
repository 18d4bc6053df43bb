package dev.ginrs.worker.queries;

import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.profile.taps.Node;
import dev.ginrs.worker.profile.taps.Wire;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Array;
import java.net.HttpURLConnection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;

/**
 * Follows JDBC's objects. A pool or a proxy wraps the driver's, and each layer reports. So a statement counts at the
 * outermost layer, which is entered first, and its rows at the innermost, which returns first.
 */
public final class Queries implements Wire.Listener {
    /** How often a pool tests a connection depends on the clock. */
    private static final Pattern VALIDATES =
            Pattern.compile("isValid|isConnection(Alive|Dead)|validate(Connection|Object)");
    private static final Pattern POOL = Pattern.compile("(?i).*(jdbc|sql|pool|dbcp).*");

    private final Ledger ledger = new Ledger();
    private final Map<Object, String> shapes = new WeakHashMap<>();
    private final Map<Object, Call.Part> results = new WeakHashMap<>();
    /** These are the methods that execute a statement, by class and name. */
    private final Set<String> executors = new HashSet<>();
    private final ThreadLocal<Pending> pending = ThreadLocal.withInitial(Pending::new);

    /** What a thread has begun. */
    private static final class Pending {
        String sql;
        Call.Part execution;
        Call.Part advance;
    }

    public static Queries install(Instrumentation instrumentation) throws UnmodifiableClassException {
        Queries queries = new Queries();
        Wire.connect(queries);
        WireHooks.install(instrumentation);
        return queries;
    }

    /** Gives all that was counted since the last time. */
    public synchronized List<Query> take() {
        return ledger.take();
    }

    @Override
    public synchronized void hear(int event, Object subject, Object detail, Node caller) {
        Pending own = pending.get();
        if (event == Wire.PREPARING) {
            own.sql = (String) detail;
        } else if (event == Wire.PREPARED || event == Wire.BATCHING) {
            remember(subject, event == Wire.PREPARED ? own.sql : (String) detail);
        } else if ((event == Wire.EXECUTING || event == Wire.EXECUTING_BATCH) && subject instanceof Statement) {
            execute(detail == null ? shapes.get(subject) : Shapes.of((String) detail), event, caller, own);
        } else if (event == Wire.EXECUTED && own.execution != null && subject != null) {
            finish(subject, own);
        } else if (event == Wire.ADVANCING) {
            own.advance = subject instanceof ResultSet ? results.get(subject) : null;
        } else if (event == Wire.ADVANCED && own.advance != null) {
            int rows = (Boolean) subject ? 1 : 0;
            own.advance.rows += rows;
            own.advance.query.rows += rows;
            own.advance = null;
        } else if (event == Wire.REQUESTING && subject != null) {
            ledger.add("HTTP " + verbOf(subject), new Throwable().getStackTrace(), caller.outermostCall());
        }
    }

    private void remember(Object statement, String sql) {
        if (statement instanceof Statement && sql != null) {
            shapes.put(statement, Shapes.of(sql));
        }
    }

    private void execute(String shape, int event, Node caller, Pending own) {
        // A wrapper whose statement is unknown leaves the count to the layer below.
        if (shape == null || shape.isEmpty()) {
            return;
        }
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int top = 0;
        while (stack[top].getClassName().startsWith("dev.ginrs.")) {
            top++;
        }
        executors.add(stack[top].getClassName() + "." + stack[top].getMethodName());
        if (Arrays.stream(stack, top + 1, stack.length).noneMatch(this::encloses)) {
            own.execution = ledger.add(shape, stack, caller.outermostCall());
            own.execution.query.batches += event == Wire.EXECUTING_BATCH ? 1 : 0;
        }
    }

    private boolean encloses(StackTraceElement frame) {
        String method = frame.getMethodName();
        return method.startsWith("execute") && executors.contains(frame.getClassName() + "." + method)
                || (method.startsWith("is") || method.startsWith("validate")) && VALIDATES.matcher(method).matches()
                        && POOL.matcher(frame.getClassName()).matches();
    }

    private void finish(Object result, Pending own) {
        if (result instanceof ResultSet) {
            results.put(result, own.execution);
            own.execution = null;
        } else if (result instanceof int[] || result instanceof long[]) {
            own.execution.query.batched += Array.getLength(result);
            own.execution = null;
        }
    }

    private static String verbOf(Object request) {
        if (request instanceof HttpURLConnection) {
            return ((HttpURLConnection) request).getRequestMethod();
        }
        try {
            Class<?> type = Classes.find("java.net.http.HttpRequest", ClassLoader.getSystemClassLoader());
            return (String) type.getMethod("method").invoke(request);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
