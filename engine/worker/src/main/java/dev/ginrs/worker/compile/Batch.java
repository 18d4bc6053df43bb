package dev.ginrs.worker.compile;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/**
 * Compiles many bodies of one method at once, each as a copy of the method in a skeleton of its file. A body that gets
 * neither a problem nor a class file needs a plain compile.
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

    static final class Item {
        Problem problem;
        byte[] methodClass;
        transient boolean needsPlainCompile;

        boolean isOpen() {
            return problem == null && methodClass == null && !needsPlainCompile;
        }
    }

    @Override
    public List<Item> run(Channel channel) throws IOException {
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
        }
        return items;
    }

    /** Each body is parsed apart, since a stray brace or comment would spill into its neighbours. */
    private void checkSyntax(List<Item> items) throws IOException {
        List<SourceText> units = new ArrayList<>();
        for (int index = 0; index < bodies.size(); index++) {
            units.add(new SourceText(index + ".java", "class A { void a() " + bodies.get(index) + "\n}"));
        }
        Compilation compilation = new Compilation(javac, units, OPTIONS);
        int position = 0;
        for (CompilationUnitTree unit : compilation.task.parse()) {
            items.get(position++).needsPlainCompile = !holdsOneMember(unit);
        }
        for (Diagnostic<? extends JavaFileObject> error : compilation.errors()) {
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
        Compilation compilation = compilationOf(copies);
        Sieve sieve = new Sieve(compilation, copies);
        if (!sieve.run(canary) || !compilation.classes.containsKey(target.owner)) {
            return false;
        }
        MethodExtractor extractor = new MethodExtractor(compilation.classes, target);
        for (int index : open) {
            Item item = items.get(index);
            item.problem = sieve.problems.get(index);
            item.methodClass = item.problem == null ? extractor.extract(Copies.name(index)) : null;
        }
        return true;
    }

    /** Compiles the open bodies through the public API alone, and gives whether nothing is left to try. */
    private boolean compileOpen(List<Item> items) {
        int[] open = open(items);
        if (open.length == 0) {
            return true;
        }
        Copies copies = copiesOf(open);
        Compilation compilation = compilationOf(copies);
        if (compilation.task.call()) {
            MethodExtractor extractor = new MethodExtractor(compilation.classes, target);
            for (int index : open) {
                items.get(index).methodClass = extractor.extract(Copies.name(index));
            }
            return true;
        }
        List<Diagnostic<? extends JavaFileObject>> errors = compilation.errors();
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

    private Compilation compilationOf(Copies copies) {
        return new Compilation(javac, Arrays.asList(new SourceText(path, copies.followedBy(after))), OPTIONS);
    }
}
