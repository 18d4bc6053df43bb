package dev.ginrs.worker.runtime;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.zip.ZipFile;

/**
 * Works out which file a call into the JDK would really change, and tells {@link Effects}. Like that class it is on
 * the boot class path. It avoids {@code Files} and {@code File}, which tests mock.
 */
public final class Writes {
    /** As many as Linux follows. */
    private static final int MOST_LINKS = 40;
    private static final String DEVICES = "/dev/(null|zero|full|u?random|tty|stdout|stderr|fd/[12])|(?i)nul";

    private static volatile boolean attachingRefused;

    private Writes() {
    }

    /** A JVM that is attached to makes a socket in {@code /tmp}, which Landlock would refuse without a word. */
    public static void refuseAttaching() {
        attachingRefused = true;
    }

    /** Changes the content or the attributes of a file, or of the one that it links to. */
    public static void content(Object file) {
        Path path = watched(file);
        if (path != null && !file.toString().matches(DEVICES)) {
            report(real(path, MOST_LINKS));
        }
    }

    /** Makes, renames or removes a name in a folder. A link is not followed. */
    public static void entry(Object file) {
        Path path = watched(file);
        if (path != null) {
            report(path.getParent() == null ? path : within(real(path.getParent(), MOST_LINKS), path));
        }
    }

    public static void folder(Object file) {
        Path path = watched(file);
        try {
            if (path != null) {
                path.toRealPath();
            }
        } catch (IOException absent) {
            entry(file);
        }
    }

    /** The mode is that of a random access file, or a set of open options. */
    public static void open(Object file, Object mode) {
        Set<?> options = mode instanceof Set ? (Set<?>) mode : null;
        if (options != null && options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
            entry(file);
        }
        if (options == null ? !"r".equals(mode)
                : options.contains(StandardOpenOption.WRITE) || options.contains(StandardOpenOption.APPEND)) {
            content(file);
        }
    }

    public static void openZip(Object file, int mode) {
        if ((mode & ZipFile.OPEN_DELETE) != 0) {
            entry(file);
        }
    }

    public static void temporaryFile(Object folder) {
        content(folder == null ? null : folder + "/temporary file");
    }

    public static void attributes(Object view) {
        content(Effects.isConfined() ? field(view, "file") : null);
    }

    public static void entryIn(Object stream, Object name) {
        entry(in(stream, name));
    }

    public static void openIn(Object stream, Object name, Object options) {
        open(in(stream, name), options);
    }

    public static void attributesIn(Object view) {
        if (Effects.isConfined()) {
            Object name = field(view, "file");
            content(in(field(view, "this$0"), name == null ? FileSystems.getDefault().getPath(".") : name));
        }
    }

    public static void preferences() {
        Effects.reach("changes stored preferences");
    }

    private static void report(Path path) {
        if (!String.valueOf(path.getFileName()).startsWith(".attach_pid")) {
            Effects.change(path.toString());
        } else if (attachingRefused) {
            Effects.reach("attaches an agent, which writes to /tmp");
        }
    }

    /** The absolute path, or null if nothing is confined or the JDK is about to refuse the argument. */
    private static Path watched(Object file) {
        if (file == null || !Effects.isConfined()) {
            return null;
        }
        if (file instanceof Path) {
            FileSystem system = ((Path) file).getFileSystem();
            boolean isOnDisk = system != null && system.provider().getScheme().equals("file");
            return isOnDisk ? ((Path) file).toAbsolutePath() : null;
        }
        String name = file.toString();
        try {
            return FileSystems.getDefault().getPath(name).toAbsolutePath();
        } catch (InvalidPathException invalid) {
            // Where the locale lacks a letter, java.io writes a question mark.
            String plain = name.replaceAll("[^\\p{ASCII}]", "?");
            return plain.equals(name) ? null : watched(plain);
        }
    }

    /** Follows every link, also one whose target does not exist yet. */
    private static Path real(Path path, int links) {
        try {
            return path.toRealPath();
        } catch (IOException absent) {
            if (path.getParent() == null || links == 0) {
                return path;
            }
        }
        Path named = within(real(path.getParent(), links), path);
        try {
            return real(named.resolveSibling(named.getFileSystem().provider().readSymbolicLink(named)), links - 1);
        } catch (IOException noLink) {
            return named;
        }
    }

    private static Path within(Path folder, Path file) {
        return folder.resolve(file.getFileName()).normalize();
    }

    /** What a name means to a secure directory stream. */
    private static Path in(Object stream, Object name) {
        boolean isValid = stream instanceof SecureDirectoryStream && name instanceof Path
                && stream.getClass().getClassLoader() == null;
        return isValid && Effects.isConfined() ? ((Path) field(field(stream, "ds"), "dir")).resolve((Path) name) : null;
    }

    /** The agent has opened the JDK's package to this class. */
    private static Object field(Object object, String name) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            try {
                Field field = type.getDeclaredField(name);
                field.setAccessible(true);
                return field.get(object);
            } catch (ReflectiveOperationException inherited) {
                // A superclass may declare it.
            }
        }
        throw new SecurityException("gin cannot tell which file this JDK's " + object.getClass() + " would change");
    }
}
