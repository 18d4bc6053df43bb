package bench;

import java.lang.management.ManagementFactory;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.Test;

/** As a program, prints the processor time of each part when it has the given turns in each round. */
public class SharesTest {
    private static final int ROUNDS = 100;

    @Test
    public void runs() {
        run(System.getProperty("turns"));
    }

    public static void main(String[] arguments) {
        for (long nanos : run(arguments[0])) {
            System.out.println(nanos);
        }
    }

    private static long[] run(String list) {
        IntConsumer[] parts = {
            Shares::countedLoop, Shares::tinyCalls, Shares::recursion, Shares::intrinsic, Shares::library,
        };
        int[] turns = Stream.of(list.split(",")).mapToInt(Integer::parseInt).toArray();
        long[] nanos = new long[parts.length];
        for (int round = 0; round < ROUNDS; round++) {
            for (int part = 0; part < parts.length; part++) {
                nanos[part] -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                parts[part].accept(turns[part]);
                nanos[part] += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            }
        }
        return nanos;
    }
}
