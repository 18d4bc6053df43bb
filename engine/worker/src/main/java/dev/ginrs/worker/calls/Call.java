package dev.ginrs.worker.calls;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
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
    /** This is the receiver, or null, and then the arguments, as they were on entry. */
    public final Snapshot inputs;
    /** This is the class and id of the test, with a space between; empty for a call from a set-up. */
    public final String test;
    public final boolean threw;
    /** This is the {@link Ending#digest} of the call. */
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

    /**
     * Returns the bytes of a file for {@link #read}. The engine writes it, since a worker is confined to its own
     * folder.
     */
    public static byte[] encode(List<Call> calls) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(calls.toArray(new Call[0]));
        }
        return bytes.toByteArray();
    }
}
