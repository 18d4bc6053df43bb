import java.io.IOException;
import java.io.Reader;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.function.Supplier;

/** Code of the shapes that bytecode passes get wrong. */
class Awkward extends Thread {
    static final List<String> NAMES = List.of("a", String.valueOf(System.nanoTime() > 0 ? 1 : 2));

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.PARAMETER, ElementType.TYPE_USE})
    @interface Seen {
    }

    @interface Unseen {
    }

    record Point(@Seen int x, @Unseen double y) {
    }

    enum Side {
        LEFT(1) {
            @Override
            long of(@Seen long n) {
                return -n;
            }
        };

        Side(@Seen int weight) {
        }

        abstract long of(long n);
    }

    class Inner {
        Inner(@Seen String name) {
            setName(name);
        }
    }

    Awkward(@Unseen long size, @Seen String name) {
        super(null, null, new StringBuilder(size > 0 ? name : "none").toString(), size);
    }

    Supplier<Object> later(@Seen String name) {
        return () -> new Object() {
            @Override
            public boolean equals(@Unseen Object other) {
                return other instanceof @Seen String text && text.equals(name);
            }
        };
    }

    synchronized double read(Reader reader, float limit) throws IOException {
        try (@Seen Reader open = reader) {
            int next;
            do {
                next = open.read();
            } while (next > limit);
            return new Point(switch (getName()) {
                case "a" -> 1;
                default -> next;
            }, limit).y();
        } finally {
            interrupt();
        }
    }

    static int full(int key) {
        switch (key) {
            // FULL
            default:
                return key + key;
        }
    }
}
