package dev.ginrs.worker.calls;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A call that a test made. */
public final class Call implements Serializable {
    /** The receiver, or null, and then the arguments, as they were on entry. */
    public final Snapshot inputs;
    /** Names the test, for people. */
    public final String test;
    public final boolean threw;
    /** The {@link Ending#digest} of the call. */
    public final long ending;

    public Call(Snapshot inputs, String test, boolean threw, long ending) {
        this.inputs = inputs;
        this.test = test;
        this.threw = threw;
        this.ending = ending;
    }

    public static List<Call> read(String file) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(
                new BufferedInputStream(Files.newInputStream(Paths.get(file))))) {
            return new ArrayList<>(Arrays.asList((Call[]) in.readObject()));
        }
    }

    public static void write(List<Call> calls, String file) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(
                new BufferedOutputStream(Files.newOutputStream(Paths.get(file))))) {
            out.writeObject(calls.toArray(new Call[0]));
        }
    }
}
