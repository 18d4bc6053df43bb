package dev.ginrs.worker.profile;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import dev.ginrs.worker.profile.taps.Harvest;
import dev.ginrs.worker.profile.taps.Node;
import dev.ginrs.worker.profile.taps.Taps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import org.junit.Test;
import org.objectweb.asm.ClassReader;

/** Runs a small class under each kind of counter, and checks the exact counts. */
public class CountersTest {
    private static final int DEPTH = 0;
    private static final int CALLS = 2;
    private static final int BLOCKS = 3;
    private static final int WORK = 4;

    private final List<String> methods = new ArrayList<>();

    public static final class Example implements IntUnaryOperator {
        @Override
        public int applyAsInt(int turns) {
            long sum = 0;
            for (int i = 0; i < turns; i++) {
                sum += weight(i);
            }
            return (int) sum;
        }

        private static int weight(int number) {
            switch (number) {
                case 0:
                    return 5;
                case 3:
                    throw new IllegalArgumentException();
                default:
                    return 1;
            }
        }
    }

    @Test
    public void callsBlocksAndWorkAreExact() throws Exception {
        IntUnaryOperator example = withCounters();
        assertEquals(7, example.applyAsInt(3));
        assertEquals("0 applyAsInt: 1 calls, 9 blocks, 10 work; 1 weight: 3 calls, 6 blocks, 3 work", counts());
    }

    @Test
    public void anExceptionLeavesEveryMethodThatItPasses() throws Exception {
        IntUnaryOperator example = withCounters();
        Node outside = Taps.current();
        try {
            example.applyAsInt(9);
            fail("it should have thrown");
        } catch (IllegalArgumentException expected) {
            assertEquals(outside, Taps.current());
        }
        assertEquals("0 applyAsInt: 1 calls, 9 blocks, 12 work; 1 weight: 4 calls, 8 blocks, 8 work", counts());
    }

    @Test
    public void aLibrarysLoopIsChargedToTheCallingMethod() throws Exception {
        IntUnaryOperator library = load(Rewriting.attempt(example(), (type, overflows) -> {
            type.methods.forEach(method -> new WorkProbe(type.name, method).add(false));
            return true;
        }, new HashMap<>()));
        methods.add("caller");
        Node outside = Taps.current();
        Node caller = outside.enter(0);
        assertEquals(7, library.applyAsInt(3));
        caller.exit(outside, 0, 0);
        // The short method in the loop is not counted.
        assertEquals("0 caller: 1 calls, 0 blocks, 10 work", counts());
    }

    private IntUnaryOperator withCounters() throws Exception {
        byte[] bytes = Rewriting.attempt(example(), (type, overflows) -> true, new HashMap<>());
        return load(Counters.addTo(Example.class.getName(), bytes, method -> {
            methods.add(method.name);
            return methods.size() - 1;
        }));
    }

    private static ClassReader example() throws IOException {
        return new ClassReader(Example.class.getResourceAsStream("CountersTest$Example.class"));
    }

    /** Makes an instance of the changed class, and forgets what was counted so far. */
    private static IntUnaryOperator load(byte[] bytes) throws ReflectiveOperationException {
        Class<?> type = new ClassLoader(CountersTest.class.getClassLoader()) {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        Object instance = type.getConstructor().newInstance();
        Harvest.take();
        return (IntUnaryOperator) instance;
    }

    private String counts() {
        return Harvest.take().stacks.stream()
                .map(row -> row[DEPTH] + " " + methods.get(Harvest.methodOf(row)) + ": " + row[CALLS] + " calls, "
                        + row[BLOCKS] + " blocks, " + row[WORK] + " work")
                .collect(Collectors.joining("; "));
    }
}
