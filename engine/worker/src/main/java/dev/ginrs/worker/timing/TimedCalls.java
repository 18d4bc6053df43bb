package dev.ginrs.worker.timing;

import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.timing.TimedCode.Slice;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;

/** Times recorded calls. A slice is whole passes over all of them, so every slice has the same mix. */
final class TimedCalls extends TimedCode {
    /**
     * A slice is shorter than the scheduler's turn, so that another process disturbs some slices and leaves the rest
     * alone.
     */
    private static final long SLICE_NANOS = 500_000;
    private static final int MAX_ROWS = 256;
    /** Copies that are rebuilt for each slice should still be in the processor's cache when they are used. */
    private static final long MAX_FRESH_BYTES = 256 << 10;
    private static final int MAX_PASSES = 1 << 16;
    private static final long WARM_CALLS = 20_000;

    private final Replays replays;
    private final List<Call> calls;
    private final StaticMemory memory;
    private final MethodHandle loop;
    private final Class<?>[] elements;
    private final Object[][] reusable;
    private final long throwing;
    private final BitSet changingHere = new BitSet();

    private BitSet changing = new BitSet();
    private Object[] columns;
    private int copies = 1;
    private int passes = 1;

    /** With a {@code memory}, each slice is one pass, which starts with nothing remembered. */
    TimedCalls(Replays replays, List<Call> calls, StaticMemory memory)
            throws ReflectiveOperationException, Unrecordable {
        this(replays, calls, memory, CallLoop.over(replays.callee.handle()), WARM_CALLS);
    }

    private TimedCalls(Replays replays, List<Call> calls, StaticMemory memory, MethodHandle loop, long warmCalls)
            throws Unrecordable {
        super(warmCalls);
        this.memory = memory;
        this.replays = replays;
        this.calls = calls;
        this.loop = loop;
        elements = CallLoop.columns(replays.callee.handle().type());
        reusable = new Object[calls.size()][];
        throwing = calls.stream().filter(call -> call.threw).count();
        for (int i = 0; i < calls.size(); i++) {
            changingHere.set(i, replays.changesInputs(calls.get(i)));
        }
    }

    /** Times other calls on this code, which is already warm. */
    TimedCalls on(List<Call> others) throws Unrecordable {
        return new TimedCalls(replays, others, null, loop, 0);
    }

    /** Returns the calls that change their inputs on this side. */
    BitSet changingCalls() {
        return changingHere;
    }

    /** These calls get new inputs each time. Both sides must agree on them, or one would have the warmer cache. */
    void rebuildEachTime(BitSet which) {
        if (!which.equals(changing)) {
            changing = which;
            copies = 1;
            passes = 1;
            columns = null;
        }
    }

    @Override
    protected Slice measure() throws Throwable {
        Thread.currentThread().setContextClassLoader(replays.loader);
        int rows = copies * calls.size();
        if (columns == null || !changing.isEmpty()) {
            fill(rows);
        }
        if (memory != null) {
            memory.forget();
        }
        // A young array, since storing into an old one costs the collector more than the caller of a method would pay.
        columns[elements.length - 1] = Array.newInstance(elements[elements.length - 1], rows);

        long thrown = 0;
        long bytes = Meters.allocatedBytes();
        long start = System.nanoTime();
        for (int pass = 0; pass < passes; pass++) {
            thrown += (int) loop.invokeExact(columns);
        }
        long nanos = System.nanoTime() - start;
        long allocated = Meters.allocatedSince(bytes);
        Slice slice = new Slice((long) rows * passes, nanos, allocated);
        if (thrown != throwing * copies * passes) {
            throw new Unrecordable("its calls end differently when they are repeated");
        }
        if (memory == null) {
            resize(nanos);
        }
        return slice;
    }

    private void fill(int rows) throws Unrecordable {
        columns = new Object[elements.length];
        for (int column = 0; column < elements.length - 1; column++) {
            columns[column] = Array.newInstance(elements[column], rows);
        }
        for (int row = 0; row < rows; row++) {
            int call = row % calls.size();
            Object[] inputs = reusable[call];
            if (inputs == null || changing.get(call)) {
                inputs = replays.inputsOf(calls.get(call));
                reusable[call] = changing.get(call) ? null : inputs;
            }
            for (int column = 0; column < inputs.length; column++) {
                if (elements[column].isPrimitive()) {
                    Array.set(columns[column], row, inputs[column]);
                } else {
                    ((Object[]) columns[column])[row] = inputs[column];
                }
            }
        }
    }

    private void resize(long nanos) {
        if (nanos < SLICE_NANOS / 2) {
            if (2 * copies * calls.size() <= MAX_ROWS && 2 * copies * freshBytes() <= MAX_FRESH_BYTES) {
                copies *= 2;
                columns = null;
            } else if (changing.isEmpty()) {
                passes = Math.min(2 * passes, MAX_PASSES);
            }
        } else if (nanos > 4 * SLICE_NANOS && passes > 1) {
            passes /= 2;
        }
    }

    private long freshBytes() {
        return changing.stream().mapToLong(call -> calls.get(call).inputs.bytes()).sum();
    }
}
