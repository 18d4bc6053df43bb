package bench;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.concurrent.Callable;

/** Times a job. A job makes its input in its constructor, and the text of what it returns is its output. */
public final class Driver {
    private static final long BATCH_NANOS = 100_000_000;
    private static volatile Object output;

    private Driver() {
    }

    /** Takes the job, the batches to warm up with and those to time. Prints a digest, then each batch's time a run. */
    public static void main(String[] arguments) throws Exception {
        Callable<?> job = job(arguments[0]);
        String first = job.call().toString();
        batches(job, Integer.parseInt(arguments[1]));
        double[] nanos = batches(job, Integer.parseInt(arguments[2]));
        // The last output counts too, since a wrong cache shows only when it is used again.
        byte[] digest = MessageDigest.getInstance("SHA-256").digest((first + output).getBytes(StandardCharsets.UTF_8));
        System.out.println(Base64.getEncoder().encodeToString(digest));
        for (double each : nanos) {
            System.out.println(each);
        }
    }

    static Callable<?> job(String name) throws ReflectiveOperationException {
        return (Callable<?>) Class.forName("bench." + name).getDeclaredConstructor().newInstance();
    }

    /** A batch is long enough to pay its share of garbage collection. */
    static double[] batches(Callable<?> job, int count) throws Exception {
        double[] nanos = new double[count];
        for (int batch = 0; batch < count; batch++) {
            long started = System.nanoTime();
            long elapsed = 0;
            int runs = 0;
            while (elapsed < BATCH_NANOS) {
                output = job.call();
                runs++;
                elapsed = System.nanoTime() - started;
            }
            nanos[batch] = (double) elapsed / runs;
        }
        return nanos;
    }
}
