package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.Builder;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The last calls of some scripts, with all that they need made beforehand, so that they can be timed alone. */
final class LastCalls {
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
