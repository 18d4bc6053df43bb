package dev.ginrs.worker.compile;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;

/**
 * Compiles many bodies of one method at once, each as a copy of the method in a skeleton of its file. A body that gets
 * neither a problem nor a scion needs a plain compile.
 */
public final class Batch implements Operation {
    private static final String COPY = "gin$";
    /** Reports flow errors along with type errors; the option was renamed in Java 9. */
    private static final String[] OPTIONS = {
        "-proc:none", "-g:none", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW",
        "-XDshouldStopPolicyIfError=FLOW",
    };

    private Javac javac;
    private MethodRef target;
    private String path;
    /** The skeleton on either side of the copies. */
    private String before;
    private String after;
    /** The method's header on either side of its name. */
    private String head;
    private String tail;
    private List<String> bodies;

    private static final class Item {
        Problem problem;
        byte[] scion;
        transient boolean needsPlainCompile;

        boolean isOpen() {
            return problem == null && scion == null && !needsPlainCompile;
        }
    }

    @Override
    public Object run(Channel channel) throws IOException {
        javac.keepReleaseOpen();
        List<Item> items = bodies.stream().map(body -> new Item()).collect(Collectors.toList());
        try {
            checkSyntax(items);
            // One error stops all output and may hide others, so the survivors go round again.
            boolean settled = false;
            while (!settled) {
                settled = compileOpen(items);
            }
        } catch (RuntimeException | StackOverflowError javacFailed) {
            // Plain compiles will show which body is to blame.
            return items;
        }
        return items;
    }

    /** Each body is parsed apart, since a stray brace or comment would spill into its neighbours. */
    private void checkSyntax(List<Item> items) throws IOException {
        List<SourceText> units = new ArrayList<>();
        for (int index = 0; index < bodies.size(); index++) {
            units.add(new SourceText(index + ".java", "class A { void a() " + bodies.get(index) + "\n}"));
        }
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        int position = 0;
        for (CompilationUnitTree unit : javac.task(units, diagnostics, javac.output(), OPTIONS).parse()) {
            items.get(position++).needsPlainCompile = !holdsOneMember(unit);
        }
        for (Diagnostic<? extends JavaFileObject> error : errors(diagnostics)) {
            int index = Integer.parseInt(error.getSource().getName().replace(".java", ""));
            Item item = items.get(index);
            // In the real file, a later comment may close it.
            if (bodies.get(index).lastIndexOf("/*") > bodies.get(index).lastIndexOf("*/")) {
                item.needsPlainCompile = true;
            } else if (item.problem == null) {
                item.problem = new Problem(error);
            }
        }
    }

    private static boolean holdsOneMember(CompilationUnitTree unit) {
        return unit.getTypeDecls().size() == 1 && unit.getTypeDecls().get(0) instanceof ClassTree
                && ((ClassTree) unit.getTypeDecls().get(0)).getMembers().size() == 1;
    }

    /** Whether nothing is left to try. */
    private boolean compileOpen(List<Item> items) {
        int[] open = IntStream.range(0, items.size()).filter(index -> items.get(index).isOpen()).toArray();
        if (open.length == 0) {
            return true;
        }
        StringBuilder text = new StringBuilder(before);
        TreeMap<Long, Item> starts = new TreeMap<>();
        for (int index : open) {
            starts.put((long) text.length(), items.get(index));
            text.append(head).append(COPY).append(index).append(tail).append(bodies.get(index)).append('\n');
        }
        starts.put((long) text.length(), null);
        SourceText source = new SourceText(path, text.append(after).toString());

        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        MemoryOutput output = javac.output();
        if (javac.task(Collections.singletonList(source), diagnostics, output, OPTIONS).call()) {
            Scions scions = new Scions(output.classes, target);
            for (int index : open) {
                items.get(index).scion = scions.cut(COPY + index);
            }
            return true;
        }
        List<Diagnostic<? extends JavaFileObject>> errors = errors(diagnostics);
        List<Item> blamed = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> error : errors) {
            Map.Entry<Long, Item> owner = starts.floorEntry(error.getPosition());
            if (owner == null || owner.getValue() == null) {
                return true;
            }
            blamed.add(owner.getValue());
        }
        for (int index = 0; index < errors.size(); index++) {
            if (blamed.get(index).problem == null) {
                blamed.get(index).problem = new Problem(errors.get(index));
            }
        }
        return errors.isEmpty();
    }

    private static List<Diagnostic<? extends JavaFileObject>> errors(DiagnosticCollector<JavaFileObject> all) {
        return all.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .collect(Collectors.toList());
    }
}
