package dev.ginrs.worker.compile;

import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/** A compile error. */
final class Problem {
    private String path;
    private long line;
    private String code;
    private final String message;

    Problem(Diagnostic<? extends JavaFileObject> diagnostic) {
        path = diagnostic.getSource() == null ? null : diagnostic.getSource().getName();
        line = Math.max(0, diagnostic.getLineNumber());
        code = diagnostic.getCode();
        message = diagnostic.getMessage(Locale.ROOT);
    }

    Problem(String message) {
        this.message = message;
    }
}
