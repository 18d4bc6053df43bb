package p;

import static java.lang.Math.*;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

/** Code on which edits fail in every way that the filter knows, and compile in ways that it might overlook. */
class Sample<T> extends ArrayList<T> {
    static final boolean DEBUG = false;
    static int count;
    final int limit;
    final String name;
    long total;

    Sample(int limit) {
        super(limit);
        this.limit = limit;
        if (limit > 0) {
            name = "some";
        } else {
            name = "none";
        }
        total = this.limit;
    }

    static int loops(int[] data, int limit) {
        List<? super Integer> seen = new ArrayList<>();
        int best;
        final int first;
        if (data.length > 0 && (best = data[0]) > 0) {
            first = best;
        } else {
            first = best = 0;
        }
        outer:
        for (int i = 0; i < limit; i++) {
            for (int value : data) {
                if (value == i) continue outer;
                else if (value < 0) break;
                best = max(best, value);
            }
        }
        do {
            count++;
        } while (DEBUG);
        while (true) {
            if (best-- < first) {
                return best;
            }
        }
    }

    String cases(String data, byte kind) {
        String text;
        switch (kind) {
            case 0:
                int total;
                total = 1;
            case 1:
                total = data.length();
                text = name + total;
                break;
            default:
                throw new IllegalArgumentException(data);
        }
        total += modCount;
        assert text != null : limit;
        return kind > 0 ? text : null;
    }

    byte exceptions(Reader data) throws IOException {
        int best;
        try {
            best = data.read();
        } catch (IOException e) {
            count--;
            throw e;
        } finally {
            total = 0;
        }
        try (Reader copy = data) {
            Thread.sleep(best);
        } catch (InterruptedException | RuntimeException e) {
            return -1;
        }
        synchronized (this) {
            data.close();
        }
        return 1;
    }

    <E> void functions(List<E> data, int limit) {
        int best = limit + 1;
        T item = get(0);
        IntSupplier supplier = () -> {
            int value = best;
            return value;
        };
        data.forEach(value -> {
            E copy = value;
            add(item);
        });
        class Job implements Callable<Object> {
            int total;

            public Object call() throws Exception {
                total = best;
                return new Part();
            }
        }
        limit = supplier.getAsInt();
        new Job().total++;
    }

    class Part {
        boolean count;

        Object grow(long best) {
            count = !count;
            total += best;
            clear();
            return this;
        }
    }
}
