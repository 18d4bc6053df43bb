package dev.ginrs.worker.testing;

import com.google.gson.annotations.SerializedName;

/** One test, or one invocation of a parameterized test. */
public final class TestId {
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
