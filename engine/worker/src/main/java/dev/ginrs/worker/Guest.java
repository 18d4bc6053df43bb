package dev.ginrs.worker;

import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Guests;
import dev.ginrs.worker.runtime.Servers;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Arrays;

/** The agent in one of the {@link Guests}. Its options are {@code child:FOLDER} or {@code build:FOLDER}. */
public final class Guest {
    private Guest() {
    }

    /** Lets code start JVMs, which are confined to the folder. */
    public static void admitChildren(String folder) {
        try {
            File jar = new File(Guest.class.getProtectionDomain().getCodeSource().getLocation().toURI());
            Guests.admit(Arrays.asList("-Xbootclasspath/a:" + new File(jar.getParentFile(), "boot"),
                    "-javaagent:" + jar + "=child:" + folder, "-Djava.io.tmpdir=" + new File(folder, "tmp")));
        } catch (URISyntaxException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Gives false for those of a build's JVMs that run no tests, such as its compilers. */
    static boolean enter(String options) {
        String program = options.startsWith("build:") ? System.getProperty("sun.java.command", "") : null;
        boolean isMaven = program != null && program.matches("(?s)\\S*classworlds.launcher.*");
        if (program != null && !isMaven && !program.matches("(?s).*(surefirebooter|ForkedBooter|Test Executor).*")) {
            return false;
        }
        String folder = options.substring(options.indexOf(':') + 1);
        Guests.becomeOne(isMaven);
        Servers.allow(true);
        admitChildren(folder);
        try {
            Effects.confineTo(folder);
        } catch (IOException failure) {
            throw new IllegalArgumentException("cannot find " + folder, failure);
        }
        return true;
    }
}
