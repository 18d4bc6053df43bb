package dev.ginrs.worker.inputs;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Classes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;

/** Knows which of the project's classes extend which. It reads class files, so only classes that fit get loaded. */
public final class Hierarchy {
    private static final Pattern LOCAL_CLASS = Pattern.compile("\\$\\d");

    private final List<String> classes;
    private final Map<String, List<String>> children = new HashMap<>();

    /** Takes the binary names of the main classes. */
    public Hierarchy(List<String> classes) {
        this.classes = classes;
        for (String name : classes) {
            ClassReader reader = new ClassReader(Session.current().classBytes(name));
            Stream.concat(Stream.of(reader.getSuperName()), Stream.of(reader.getInterfaces())).filter(Objects::nonNull)
                    .forEach(parent -> children.computeIfAbsent(parent.replace('/', '.'), key -> new ArrayList<>())
                            .add(name));
        }
    }

    /** Lists the subtypes that inherit through the project's classes alone, the direct ones first. */
    public List<String> subtypes(String name) {
        List<String> found = new ArrayList<>(children.getOrDefault(name, Collections.emptyList()));
        for (int index = 0; index < found.size(); index++) {
            children.getOrDefault(found.get(index), Collections.emptyList()).stream()
                    .filter(child -> !found.contains(child)).forEach(found::add);
        }
        return found;
    }

    /** Loads the named classes that inherit from a type, also by way of a class of a library or the JDK. */
    Stream<Class<?>> inheritors(Class<?> type, ClassLoader loader) {
        Set<String> found = new HashSet<>(subtypes(type.getName()));
        for (String parent : children.keySet()) {
            Class<?> foreign = Session.current().classes().isMain(parent) ? null : Classes.find(parent, loader);
            if (foreign != null && type.isAssignableFrom(foreign)) {
                found.addAll(subtypes(parent));
            }
        }
        return classes.stream().filter(name -> found.contains(name) && !LOCAL_CLASS.matcher(name).find())
                .<Class<?>>map(name -> Classes.find(name, loader)).filter(Objects::nonNull);
    }
}
