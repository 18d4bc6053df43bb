package dev.ginrs.worker.calls;

import static org.junit.Assert.assertEquals;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import javax.tools.ToolProvider;

/** A project of one source file in the package {@code p}, which becomes this JVM's session. */
public final class TinyProject {
    private TinyProject() {
    }

    /** Compiles the declarations as the project's main code, and returns its classes by binary name. */
    public static Map<String, byte[]> open(File folder, String source) throws Exception {
        Map<String, byte[]> classes = compile(folder, source);
        Map<String, Object> request = new HashMap<>();
        request.put("mainFolders", Collections.singletonList(folder.getPath()));
        request.put("testFolders", Collections.emptyList());
        request.put("ownFolder", folder.getPath());
        request.put("properties", Collections.emptyMap());
        PrintStream out = System.out;
        PrintStream err = System.err;
        InputStream in = System.in;
        try {
            run(Session.class, request);
        } finally {
            System.setOut(out);
            System.setErr(err);
            System.setIn(in);
        }
        return classes;
    }

    /** The source must declare a public class {@code Main}. */
    public static Map<String, byte[]> compile(File folder, String source) throws IOException {
        Path file = Files.write(new File(folder, "Main.java").toPath(),
                ("package p; import java.util.*; " + source).getBytes(StandardCharsets.UTF_8));
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-proc:none", "-d",
                folder.getPath(), "-cp", folder.getPath(), file.toString()));
        // Among the classes, the source would count as a resource that names every member.
        Files.delete(file);
        Map<String, byte[]> classes = new HashMap<>();
        for (File each : new File(folder, "p").listFiles()) {
            classes.put("p." + each.getName().replace(".class", ""), Files.readAllBytes(each.toPath()));
        }
        return classes;
    }

    /** Runs an operation with these fields, and returns its reply as JSON. */
    public static JsonElement run(Class<? extends Operation> operation, Map<String, Object> fields) throws Exception {
        Gson gson = new Gson();
        return gson.toJsonTree(gson.fromJson(gson.toJsonTree(fields), operation).run(null));
    }

    public static ClassLoader newLoader() {
        return Session.current().plainLoader(Collections.emptyMap());
    }
}
