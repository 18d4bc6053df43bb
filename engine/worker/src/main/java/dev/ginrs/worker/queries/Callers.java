package dev.ginrs.worker.queries;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.watch.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the project's methods on a stack. A framework's proxy stands for the method that it implements. */
final class Callers {
    private static final Pattern JDK_PROXY = Pattern.compile(".*\\$Proxy\\d+");

    /** Each frame has one place, so places compare by identity. */
    static final class Place {
        final MethodRef method;
        /** This is 0 for a proxy. */
        final int line;

        Place(MethodRef method, int line) {
            this.method = method;
            this.line = line;
        }

        String key() {
            return method.owner + "." + method.name + method.descriptor;
        }

        /** A lambda has the name of the method that it stands in. */
        String sourceName() {
            return method.owner + "." + method.name.replaceFirst("^lambda\\$(.*)\\$\\d+$", "$1");
        }
    }

    private final Map<StackTraceElement, Optional<Place>> places = new HashMap<>();

    /** The innermost comes first. */
    List<Place> on(StackTraceElement[] stack) {
        List<Place> callers = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            places.computeIfAbsent(frame, Callers::placeOf).filter(it -> !callers.contains(it)).ifPresent(callers::add);
        }
        return callers;
    }

    private static Optional<Place> placeOf(StackTraceElement frame) {
        String type = frame.getClassName();
        if (isMain(type)) {
            return Optional.of(place(type, frame.getMethodName(), Math.max(0, frame.getLineNumber())));
        }
        Stream<String> proxied = JDK_PROXY.matcher(type).matches() ? interfacesOf(type)
                : Stream.of(type.replaceFirst("\\$\\$(Spring|Enhancer).*", ""));
        return proxied.filter(Callers::isMain).filter(it -> !frame.getMethodName().contains("CGLIB$"))
                .filter(it -> !type.contains("FastClass")).findFirst().map(it -> place(it, frame.getMethodName(), 0));
    }

    private static Stream<String> interfacesOf(String proxy) {
        try {
            Class<?> type = Class.forName(proxy, false, Thread.currentThread().getContextClassLoader());
            return Stream.of(type.getInterfaces()).map(Class::getName);
        } catch (ClassNotFoundException ofAnotherLoader) {
            return Stream.empty();
        }
    }

    /** Of overloads, the line tells which it is. A proxy has no lines, so its parameters may stay unknown. */
    private static Place place(String type, String name, int line) {
        List<MethodNode> methods = Code.read(Session.current().classBytes(type), 0).methods.stream()
                .filter(method -> method.name.equals(name) && (line == 0 || hasLine(method, line)))
                .collect(Collectors.toList());
        boolean isKnown = line > 0 ? !methods.isEmpty() : methods.size() == 1 && methods.get(0).instructions.size() > 0;
        return new Place(new MethodRef(type, name, isKnown ? methods.get(0).desc : "(...)"), line);
    }

    private static boolean hasLine(MethodNode method, int line) {
        return Arrays.stream(method.instructions.toArray())
                .anyMatch(insn -> insn instanceof LineNumberNode && ((LineNumberNode) insn).line == line);
    }

    private static boolean isMain(String type) {
        return Session.current().classes().isMain(type);
    }
}
