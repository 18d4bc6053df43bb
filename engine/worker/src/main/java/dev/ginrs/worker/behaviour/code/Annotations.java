package dev.ginrs.worker.behaviour.code;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.objectweb.asm.tree.AnnotationNode;

/** Writes annotations as text that is equal when they are. */
public final class Annotations {
    private Annotations() {
    }

    public static String describe(Object value) {
        if (value instanceof AnnotationNode) {
            return ((AnnotationNode) value).desc + describe(((AnnotationNode) value).values);
        }
        if (value instanceof List[]) {
            return describe(Arrays.asList((Object[]) value));
        }
        if (value instanceof List) {
            return ((List<?>) value).stream().map(Annotations::describe).collect(Collectors.joining(",", "(", ")"));
        }
        return Arrays.deepToString(new Object[] {value});
    }
}
