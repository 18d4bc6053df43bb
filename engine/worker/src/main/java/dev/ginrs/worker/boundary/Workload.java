package dev.ginrs.worker.boundary;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;

/** Scripts whose last steps are timed together. */
final class Workload implements Serializable {
    /** This says which calls they are, as a noun phrase. */
    final String name;
    final List<Script> scripts;
    final Kind kind;
    /** The last steps change nothing, so their objects serve again. */
    final boolean reusesObjects;

    enum Kind { RECORDED, GROWN, MISSES }

    Workload(String name, List<Script> scripts, Kind kind, boolean reusesObjects) {
        this.name = name;
        this.scripts = scripts;
        this.kind = kind;
        this.reusesObjects = reusesObjects;
    }

    static Workload decode(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (Workload) in.readObject();
        }
    }

    /** A workload as the engine holds it. */
    static final class Encoded {
        final String name;
        final Kind kind;
        final int calls;
        final byte[] scripts;

        Encoded(Workload workload) {
            name = workload.name;
            kind = workload.kind;
            calls = workload.scripts.size();
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(workload);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            scripts = bytes.toByteArray();
        }
    }
}
