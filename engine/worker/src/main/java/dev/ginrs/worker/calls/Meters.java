package dev.ginrs.worker.calls;

import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/** What the JVM knows of its own allocation, collection and compilation. */
public final class Meters {
    public static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
    /** On older JDKs, asking allocates. */
    private static final long BYTES_TO_ASK = bytesToAsk();
    private static final int MAX_GARBAGE_KIB = 256 << 10;

    private static volatile Object garbage;

    private Meters() {
    }

    @SuppressWarnings("deprecation")
    public static long allocatedBytes() {
        return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    /** Returns this thread's own processor time, which a busy machine does not change. */
    public static long cpuNanos() {
        return THREADS.getCurrentThreadCpuTime();
    }

    public static long allocatedSince(long bytes) {
        return allocatedBytes() - bytes - BYTES_TO_ASK;
    }

    public static long collectionNanos() {
        long millis = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            millis += collector.getName().matches(".*(Cycles|Concurrent).*") ? 0 : collector.getCollectionTime();
        }
        return millis * 1_000_000;
    }

    /** The first use of a page of heap costs a fault, which would be charged to the side that allocates more. */
    public static void touchYoungHeap() {
        for (int kib = 0; kib < MAX_GARBAGE_KIB && collections() < 2; kib += 16) {
            garbage = new byte[16 << 10];
        }
    }

    /**
     * Returns the processor time of the JIT's threads. Unlike the public total, it grows while a long compile is under
     * way.
     */
    public static long compilerNanos() throws ReflectiveOperationException {
        Method helper = Class.forName("sun.management.ManagementFactoryHelper").getMethod("getHotspotThreadMBean");
        Object threads = Access.open(helper).invoke(null);
        Method times = Access.open(threads.getClass().getMethod("getInternalThreadCpuTimes"));
        long nanos = 0;
        for (Map.Entry<?, ?> thread : ((Map<?, ?>) times.invoke(threads)).entrySet()) {
            nanos += thread.getKey().toString().contains("CompilerThread") ? (Long) thread.getValue() : 0;
        }
        return nanos;
    }

    private static long collections() {
        return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    private static long bytesToAsk() {
        allocatedBytes();
        return -allocatedBytes() + allocatedBytes();
    }
}
