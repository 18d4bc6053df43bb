package dev.ginrs.worker.compile;

import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import javax.tools.SimpleJavaFileObject;

/** A source file in memory. */
public final class SourceText extends SimpleJavaFileObject {
    private static final File ROOT = new File(System.getProperty("ginrs.root", "."));

    private final String path;
    private final String text;

    public SourceText(String path, String text) {
        // Lombok looks for its settings in the folders above a source.
        super(new File(ROOT, path).toURI(), Kind.SOURCE);
        this.path = path;
        this.text = text;
    }

    static URI uriOf(String path) {
        try {
            return new URI("memory", null, "/" + path.replace('\\', '/').replaceFirst("^/+", ""), null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(path, e);
        }
    }

    @Override
    public String getName() {
        return path;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }
}
