package dev.ginrs.worker.testing;

import com.google.gson.annotations.SerializedName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which tests of one class to run: known ones, or else those whose method names match. */
public final class Selection {
    @SerializedName("class")
    public final String owner;
    /** By id. When present, each of them must run. */
    final transient Map<String, TestId> tests;
    /** Regular expressions, each of which a name must match. */
    private final List<String> methods;
    private final List<String> excludedMethods;

    private Selection(String owner) {
        this.owner = owner;
        this.tests = new LinkedHashMap<>();
        this.methods = Collections.emptyList();
        this.excludedMethods = Collections.emptyList();
    }

    public static List<Selection> of(List<TestId> tests) {
        Map<String, Selection> byClass = new LinkedHashMap<>();
        for (TestId test : tests) {
            byClass.computeIfAbsent(test.owner, Selection::new).tests.put(test.id, test);
        }
        return new ArrayList<>(byClass.values());
    }

    boolean wants(String method, String id) {
        return tests == null ? wantsSomeOf(method) : tests.containsKey(id);
    }

    /** Whether any invocation of a method is wanted. */
    public boolean wantsSomeOf(String method) {
        if (tests != null) {
            return tests.values().stream().anyMatch(test -> test.method.equals(method));
        }
        return methods.stream().allMatch(method::matches)
                && excludedMethods.stream().noneMatch(method::matches);
    }
}
