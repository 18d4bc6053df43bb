package dev.ginrs.worker.runtime;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.function.IntUnaryOperator;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Runs instrumented code under the guard and the probes. */
public class GuardTest {
    /** Never ends for a negative number, and swallows whatever tries to stop it. */
    public static final class Countdown implements IntUnaryOperator {
        @Override
        public int applyAsInt(int start) {
            int turns = 0;
            try {
                for (long left = start; left != 0; left--) {
                    turns++;
                }
            } catch (Throwable swallowed) {
                return -turns;
            }
            return turns;
        }
    }

    private final int probe = Probes.register();
    private IntUnaryOperator countdown;

    @Before
    public void instrument() throws Exception {
        String name = Countdown.class.getName();
        ClassWriter original = new ClassWriter(0);
        new ClassReader(name).accept(original, 0);
        byte[] bytes = Instrumenter.guard(original.toByteArray(),
                (method, descriptor) -> method.equals("applyAsInt") ? probe : Instrumenter.NO_PROBE);
        ClassStore none = new ClassStore(Collections.emptyList(), Collections.emptyList());
        ClassLoader loader = new ProjectLoader(wanted -> wanted.equals(name) ? bytes : null, none);
        countdown = (IntUnaryOperator) loader.loadClass(name).getConstructor().newInstance();
    }

    @After
    public void disarm() {
        Guard.arm(Long.MAX_VALUE);
    }

    @Test
    public void eachCallAndEachTurnIsOneStep() {
        Guard.arm(11);
        assertEquals(10, countdown.applyAsInt(10));
        assertEquals(11, Guard.steps());
        assertFalse(Guard.tripped());
    }

    @Test
    public void aHangEndsAtTheLimitAndStaysKnownThoughItIsCaught() {
        Guard.arm(1000);
        assertEquals(-1000, countdown.applyAsInt(-1));
        assertTrue(Guard.tripped());
        Guard.arm(1000);
        assertFalse(Guard.tripped());
    }

    @Test
    public void aTripFromOutsideStopsTheNextCallAndKeepsTheCount() {
        Guard.arm(1000);
        countdown.applyAsInt(4);
        Guard.trip();
        assertEquals(5, Guard.steps());
        Error stop = assertThrows(Error.class, () -> countdown.applyAsInt(0));
        assertEquals("ran far longer than the original", stop.getMessage());
    }

    @Test
    public void aProbeCountsCallsAndNotesThoseOfInitialisers() {
        countdown.applyAsInt(3);
        assertFalse(Probes.takeInitialising().get(probe));
        Probes.enterInitialiser();
        countdown.applyAsInt(3);
        Probes.leaveInitialiser();
        assertTrue(Probes.takeInitialising().get(probe));
        assertEquals(2, Probes.drain(probe));
        assertEquals(0, Probes.drain(probe));
    }
}
