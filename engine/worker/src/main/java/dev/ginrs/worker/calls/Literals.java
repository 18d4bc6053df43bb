package dev.ginrs.worker.calls;

import java.util.regex.Pattern;

/** Writes plain values as Java source. */
public final class Literals {
    private Literals() {
    }

    /** Writes null, a string or a box as an exact literal, and any other value as near to source as its text allows. */
    public static String of(Object value) {
        if (value instanceof String) {
            return quote((String) value, '"');
        } else if (value instanceof Character) {
            return quote(value.toString(), '\'');
        } else if (value instanceof Double || value instanceof Float) {
            String name = value.toString().replace("-Infinity", "NEGATIVE_INFINITY")
                    .replace("Infinity", "POSITIVE_INFINITY");
            return Double.isFinite(((Number) value).doubleValue()) ? name + (value instanceof Float ? "f" : "")
                    : value.getClass().getSimpleName() + "." + name;
        } else if (value == null || Snapshotter.isBox(value)) {
            String cast = value instanceof Byte ? "(byte) " : value instanceof Short ? "(short) " : "";
            return cast + value + (value instanceof Long ? "L" : "");
        } else if (value instanceof Class) {
            return ((Class<?>) value).getName() + ".class";
        }
        String flags = value instanceof Pattern ? ", " + ((Pattern) value).flags() : "";
        return simpleName(value.getClass().getName()) + "(" + quote(value.toString(), '"') + flags + ")";
    }

    /** Writes the name of a class without its package. */
    public static String simpleName(String binaryName) {
        return binaryName.substring(binaryName.lastIndexOf('.') + 1).replace('$', '.');
    }

    private static String quote(String text, char mark) {
        StringBuilder quoted = new StringBuilder().append(mark);
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            int escape = "\n\r\t\\".indexOf(next);
            if (escape >= 0 || next == mark) {
                quoted.append('\\').append(escape >= 0 ? "nrt\\".charAt(escape) : mark);
            } else if (next < ' ' || next > '~') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | next), 1, 5);
            } else {
                quoted.append(next);
            }
        }
        return quoted.append(mark).toString();
    }
}
