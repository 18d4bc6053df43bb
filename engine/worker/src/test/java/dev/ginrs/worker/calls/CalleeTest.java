package dev.ginrs.worker.calls;

import static org.junit.Assert.assertThrows;

import dev.ginrs.worker.MethodRef;
import org.junit.Test;

/** Checks what becomes of a method whose class cannot be initialised. */
public class CalleeTest {
    /** An edit of a constructor can do this to a class that holds an instance of itself. */
    private static final class Endless {
        static final Endless ZERO = new Endless();
        final Endless next = new Endless();
    }

    @Test
    public void anInitialiserThatOverflowsItsStackIsNoFaultOfOurs() {
        MethodRef constructor = new MethodRef(Endless.class.getName(), "<init>", "()V");
        assertThrows(Unrecordable.class, () -> new Callee(Endless.class.getClassLoader(), constructor));
    }
}
