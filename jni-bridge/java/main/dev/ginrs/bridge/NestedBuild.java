package dev.ginrs.bridge;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A run of the build tool, for the engine to start. */
public class NestedBuild {
    public String program;
    public final List<String> arguments = new ArrayList<>();
    /** The whole environment: a build daemon's own may be stale. */
    public final Map<String, String> environment = new TreeMap<>();
}
