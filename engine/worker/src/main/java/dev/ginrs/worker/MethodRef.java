package dev.ginrs.worker;

import com.google.gson.annotations.SerializedName;

/** A method as the JVM names it. */
public final class MethodRef {
    /** A binary name, such as {@code pkg.Outer$Inner}. */
    @SerializedName("class")
    public final String owner;
    public final String name;
    public final String descriptor;

    public MethodRef(String owner, String name, String descriptor) {
        this.owner = owner;
        this.name = name;
        this.descriptor = descriptor;
    }

    public boolean is(String otherName, String otherDescriptor) {
        return name.equals(otherName) && descriptor.equals(otherDescriptor);
    }
}
