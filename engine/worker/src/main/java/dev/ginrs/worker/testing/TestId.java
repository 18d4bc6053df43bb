package dev.ginrs.worker.testing;

import com.google.gson.annotations.SerializedName;

/** One test, or one invocation of a parameterized test. */
public final class TestId {
    /** The engine's number for the module. It is 0 in a new result, since a worker knows only its own module. */
    int module;
    /** The class that is handed to the framework; the test itself may lie in a class nested in it. */
    @SerializedName("class")
    public final String owner;
    public final String method;
    /** Built from positions, never from display names, which may differ between runs. */
    public final String id;

    TestId(String owner, String method, String id) {
        this.owner = owner;
        this.method = method;
        this.id = id;
    }
}
