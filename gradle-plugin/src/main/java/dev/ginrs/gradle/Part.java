package dev.ginrs.gradle;

import dev.ginrs.bridge.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What one project tells the run about itself. */
final class Part {
    String path;
    String directory;
    final Map<String, String> options = new TreeMap<>();
    /** Null where there are no classes. */
    Request.Module module;
    /** The folders of classes and resources, for each source set. */
    final List<List<String>> outputs = new ArrayList<>();
    String jar;
    Remainder remainder = new Remainder();
}
