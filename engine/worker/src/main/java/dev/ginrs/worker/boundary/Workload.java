package dev.ginrs.worker.boundary;

import java.io.Serializable;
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
}
