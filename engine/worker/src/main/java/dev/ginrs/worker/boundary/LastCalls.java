package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.Builder;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Checkpoint;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Guard;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The last calls of some scripts, with all that they need made beforehand, so that they can be timed alone. */
final class LastCalls {
    static final long STEP_LIMIT = 50_000_000;

    /** A result that is stored here cannot be optimised away. */
    static Object sink;

    /** For each call, this is its receiver or null, and then the array of its arguments. */
    final List<Object> operands = new ArrayList<>();
    private final List<Executable> callees = new ArrayList<>();

    LastCalls(ClassLoader loader, List<Script> scripts, int copies) throws Unrecordable, ReflectiveOperationException {
        Rebuilder rebuilder = new Rebuilder(loader);
        for (int i = 0; i < copies * scripts.size(); i++) {
            Script script = scripts.get(i % scripts.size());
            Builder builder = new Builder(loader, rebuilder, script.length());
            for (int step = 0; step < script.length() - 1; step++) {
                builder.roots[step] = builder.build(script.steps.get(step));
            }
            Object[] parts = builder.buildParts(script.last());
            int receivers = script.last().kind == Recipe.Kind.CALLED ? 1 : 0;
            callees.add(Script.calleeOf(script.last()).in(loader));
            operands.add(receivers == 0 ? null : parts[0]);
            operands.add(Arrays.copyOfRange(parts, receivers, parts.length));
        }
    }

    /** A first call may fill a cache, so it is the second that must change nothing. */
    static boolean onlyReads(ClassLoader loader, Script script) {
        Guard.arm(STEP_LIMIT);
        try {
            LastCalls calls = new LastCalls(loader, Arrays.asList(script), 1);
            Checkpoint first = new Checkpoint(calls.operands.toArray());
            calls.time(1);
            Checkpoint second = new Checkpoint(calls.operands.toArray());
            calls.time(1);
            return !second.hasChanged() && first.changes().values().stream().flatMap(List::stream)
                    .noneMatch(old -> old instanceof Number && !old.equals(-1));
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | Error changed) {
            return false;
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
    }

    int count() {
        return callees.size();
    }

    /** Makes every call so many times, and returns the nanoseconds that this took. */
    long time(int passes) throws ReflectiveOperationException {
        long start = System.nanoTime();
        for (int pass = 0; pass < passes; pass++) {
            for (int i = 0; i < callees.size(); i++) {
                Executable callee = callees.get(i);
                Object[] arguments = (Object[]) operands.get(2 * i + 1);
                sink = callee instanceof Method
                        ? ((Method) callee).invoke(operands.get(2 * i), arguments)
                        : ((Constructor<?>) callee).newInstance(arguments);
            }
        }
        return System.nanoTime() - start;
    }
}
