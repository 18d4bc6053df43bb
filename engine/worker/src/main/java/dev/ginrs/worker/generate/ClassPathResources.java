package dev.ginrs.worker.generate;

import dev.ginrs.worker.runtime.Effects;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Tells the resources that are the same on the build's class path as on ours from those that are not. */
final class ClassPathResources {
    private ClassPathResources() {
    }

    /** Says whether code has asked, since the last call, for a folder or for whichever manifest comes first. */
    static boolean takeUnsteady() {
        boolean isUnsteady = Effects.takeResources().stream()
                .anyMatch(name -> name.equalsIgnoreCase(JarFile.MANIFEST_NAME) || isFolder(name));
        // Those were our own.
        Effects.takeResources();
        return isUnsteady;
    }

    private static boolean isFolder(String name) {
        try {
            URL url = ClassLoader.getSystemResource(name);
            URLConnection connection = url == null ? null : url.openConnection();
            if (connection instanceof JarURLConnection) {
                JarEntry entry = ((JarURLConnection) connection).getJarEntry();
                return entry == null || entry.isDirectory();
            }
            return url != null && url.getProtocol().equals("file") && new File(url.toURI()).isDirectory();
        } catch (IOException | URISyntaxException | IllegalArgumentException odd) {
            return true;
        }
    }
}
