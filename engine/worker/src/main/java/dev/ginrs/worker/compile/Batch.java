package dev.ginrs.worker.compile;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
            boolean settled = sift(items);
            if (!settled) {
                checkSyntax(items);
                settled = sift(items);
            }
            // One error stops all output and may hide others, so the survivors go round again.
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

    /** Whether one pass settled the open bodies. If not, nothing has changed. */
    private boolean sift(List<Item> items) throws IOException {
        int[] open = open(items);
        Copies copies = copiesOf(open);
        int canary = items.size();
        copies.add(canary, Sieve.CANARY);
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        MemoryOutput output = javac.output();
        Sieve sieve = new Sieve(task(copies, diagnostics, output), diagnostics, copies);
        if (!sieve.run(canary) || !output.classes.containsKey(target.owner)) {
            return false;
        }
        Scions scions = new Scions(output.classes, target);
        for (int index : open) {
            Item item = items.get(index);
            item.problem = sieve.problems.get(index);
            item.scion = item.problem == null ? scions.cut(Copies.name(index)) : null;
        }
        return true;
    }

    /** Through the public API alone. Gives whether nothing is left to try. */
    private boolean compileOpen(List<Item> items) {
        int[] open = open(items);
        if (open.length == 0) {
            return true;
        }
        Copies copies = copiesOf(open);
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        MemoryOutput output = javac.output();
        if (task(copies, diagnostics, output).call()) {
            Scions scions = new Scions(output.classes, target);
            for (int index : open) {
                items.get(index).scion = scions.cut(Copies.name(index));
            }
            return true;
        }
        List<Diagnostic<? extends JavaFileObject>> errors = errors(diagnostics);
        if (errors.stream().anyMatch(error -> copies.numberAt(error.getPosition()) == null)) {
            return true;
        }
        for (Diagnostic<? extends JavaFileObject> error : errors) {
            Item blamed = items.get(copies.numberAt(error.getPosition()));
            if (blamed.problem == null) {
                blamed.problem = new Problem(error);
            }
        }
        return errors.isEmpty();
    }

    private static int[] open(List<Item> items) {
        return IntStream.range(0, items.size()).filter(index -> items.get(index).isOpen()).toArray();
    }

    private Copies copiesOf(int[] indices) {
        Copies copies = new Copies(before, head, tail);
        for (int index : indices) {
            copies.add(index, bodies.get(index));
        }
        return copies;
    }

    private JavacTask task(Copies copies, DiagnosticCollector<JavaFileObject> diagnostics, MemoryOutput output) {
        SourceText source = new SourceText(path, copies.followedBy(after));
        return javac.task(Collections.singletonList(source), diagnostics, output, OPTIONS);
    }

    static List<Diagnostic<? extends JavaFileObject>> errors(DiagnosticCollector<JavaFileObject> all) {
        return all.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .collect(Collectors.toList());
    }
}
