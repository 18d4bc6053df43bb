package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MayBeAbsent;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.testing.TestId;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Times a variant against the original, each in a loader of its own. */
public final class Compare implements Operation {
    private static TimedCode lastOriginal;
    private static TimedCode lastVariant;

    private MethodRef method;
    /** This is a file of recorded calls. Without one, the tests are timed. */
    @MayBeAbsent
    private String calls;
    /** This file replaces {@code calls} when the static fields are to be put back before each pass. */
    @MayBeAbsent
    private String misses;
    @MayBeAbsent
    private List<TestId> tests;
    private Map<String, byte[]> original;
    private Map<String, byte[]> variant;
    private Order order;
    private PairedTiming.Plan plan;

    /** This says which side is loaded first, and so is the first to be laid out in memory and compiled. */
    private enum Order { ORIGINAL_FIRST, VARIANT_FIRST, KEEP_ORIGINAL, KEEP_BOTH }

    @Override
    public Reply run(Channel channel) throws IOException, ClassNotFoundException {
        List<Call> recorded = tests != null ? null : Call.read(calls != null ? calls : misses);
        return reply(() -> {
            TimedCode first = order == Order.KEEP_ORIGINAL ? lastOriginal
                    : order == Order.KEEP_BOTH ? ((TimedCalls) lastOriginal).on(recorded)
                    : side(order == Order.VARIANT_FIRST ? variant : original, recorded);
            TimedCode second = order == Order.KEEP_BOTH ? ((TimedCalls) lastVariant).on(recorded)
                    : side(order == Order.VARIANT_FIRST ? original : variant, recorded);
            if (recorded != null) {
                agreeOnRebuilding((TimedCalls) first, (TimedCalls) second);
            }
            lastOriginal = order == Order.VARIANT_FIRST ? second : first;
            lastVariant = order == Order.VARIANT_FIRST ? first : second;
            return new PairedTiming(lastOriginal, lastVariant, plan);
        }, channel);
    }

    /** Sets up a timing and runs it. A failure of the timed code is part of the reply. */
    public static Reply reply(Callable<PairedTiming> timing, Channel channel) {
        Meters.touchYoungHeap();
        Reply reply = new Reply();
        try {
            reply.result = timing.call().run(() -> channel.event(null));
        } catch (Unrecordable e) {
            reply.failure = e.getMessage();
        } catch (VirtualMachineError | LinkageError e) {
            reply.failure = "it ends in " + e;
        } catch (Throwable fault) {
            throw new IllegalStateException(fault);
        }
        return reply;
    }

    private TimedCode side(Map<String, byte[]> classes, List<Call> recorded)
            throws Unrecordable, ReflectiveOperationException {
        if (recorded == null) {
            return new TimedTests(classes, method, tests);
        }
        Replays replays = new Replays(Session.current().plainLoader(classes), method);
        return new TimedCalls(replays, recorded, misses != null ? new StaticMemory(replays, classes, method) : null);
    }

    private static void agreeOnRebuilding(TimedCalls first, TimedCalls second) {
        BitSet changing = (BitSet) first.changingCalls().clone();
        changing.or(second.changingCalls());
        first.rebuildEachTime(changing);
        second.rebuildEachTime(changing);
    }

    @MayBeAbsent
    public static final class Reply {
        PairedTiming.Result result;
        String failure;
    }
}
