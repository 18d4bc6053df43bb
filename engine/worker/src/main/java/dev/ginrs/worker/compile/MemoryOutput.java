package dev.ginrs.worker.compile;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;

/** Keeps all that javac and annotation processors write off the disk. */
final class MemoryOutput extends ForwardingJavaFileManager<JavaFileManager> {
    /** By binary name. */
    final Map<String, byte[]> classes = new TreeMap<>();

    MemoryOutput(JavaFileManager files) {
        super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject from) {
        return new Output(name.replace('.', '/') + kind.extension, kind, name);
    }

    @Override
    public FileObject getFileForOutput(Location where, String packageName, String name, FileObject from) {
        return new Output(packageName.replace('.', '/') + "/" + name, JavaFileObject.Kind.OTHER, name);
    }

    @Override
    public boolean isSameFile(FileObject one, FileObject other) {
        return one.toUri().equals(other.toUri());
    }

    /** The file manager behind this one lives on. */
    @Override
    public void close() {
    }

    private final class Output extends SimpleJavaFileObject {
        private final String name;
        private byte[] content;

        Output(String path, Kind kind, String name) {
            super(SourceText.uriOf(path), kind);
            this.name = name;
        }

        @Override
        public OutputStream openOutputStream() {
            return new ByteArrayOutputStream() {
                @Override
                public void close() {
                    content = toByteArray();
                    if (kind == Kind.CLASS) {
                        classes.put(name, content);
                    }
                }
            };
        }

        @Override
        public Writer openWriter() {
            return new OutputStreamWriter(openOutputStream(), StandardCharsets.UTF_8);
        }

        @Override
        public InputStream openInputStream() throws IOException {
            return new ByteArrayInputStream(written());
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
            return new String(written(), StandardCharsets.UTF_8);
        }

        private byte[] written() throws FileNotFoundException {
            if (content == null) {
                throw new FileNotFoundException(name);
            }
            return content;
        }
    }
}
