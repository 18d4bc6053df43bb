package dev.ginrs.worker.compile;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/**
 * Compiles copies in one pass. After each of javac's phases it takes the copies with errors out of the tree, and makes
 * javac forget the errors. That needs javac's internals, so wherever anything is in doubt it gives up.
 */
final class Sieve {
    /** A body with an error that only flow analysis finds. Unless that is reported, the other copies had none. */
    static final String CANARY = "{ throw null; throw null; }";
    /** javac reports these for the first copy alone. */
    private static final Pattern ONCE_A_FILE = Pattern.compile("source|preview|feature|cant\\.access");
    private static final String INTERNALS = "com.sun.tools.javac.util.";

    /** By the copy's number. */
    final Map<Integer, Problem> problems = new HashMap<>();
    private final JavacTask task;
    private final Compilation compilation;
    private final Copies copies;
    private final Map<Integer, MethodTree> methods = new HashMap<>();
    private ClassTree owner;

    Sieve(Compilation compilation, Copies copies) {
        this.task = compilation.task;
        this.compilation = compilation;
        this.copies = copies;
    }

    /** Whether every copy now has a problem or has been written. */
    boolean run(int canary) throws IOException {
        try {
            CompilationUnitTree unit = task.parse().iterator().next();
            findCopies(unit, unit.getTypeDecls());
            if (methods.size() < copies.size() || !sift() || problems.containsKey(canary)) {
                return false;
            }
            task.analyze();
            if (!sift() || !problems.containsKey(canary)) {
                return false;
            }
            int errors = compilation.errors().size();
            task.generate();
            return compilation.errors().size() == errors;
        } catch (ReflectiveOperationException | RuntimeException | AssertionError otherInternals) {
            // The flow analysis of Java 8, for one, fails on a stray `break`.
            return false;
        }
    }

    /** Leaves out a copy that does not end where it should, as after a stray brace or comment. */
    private void findCopies(CompilationUnitTree unit, List<? extends Tree> members) {
        SourcePositions positions = Trees.instance(task).getSourcePositions();
        for (Tree member : members) {
            if (member instanceof ClassTree) {
                int known = methods.size();
                findCopies(unit, ((ClassTree) member).getMembers());
                owner = owner == null && methods.size() > known ? (ClassTree) member : owner;
            } else if (member instanceof MethodTree) {
                long end = positions.getEndPosition(unit, member);
                Integer number = copies.endsAt(end) ? copies.numberAt(end) : null;
                if (number != null && ((MethodTree) member).getName().contentEquals(Copies.name(number))) {
                    methods.put(number, (MethodTree) member);
                }
            }
        }
    }

    private boolean sift() throws ReflectiveOperationException {
        Class<?> list = Class.forName(INTERNALS + "List");
        Field members = owner.getClass().getField("defs");
        for (Diagnostic<? extends JavaFileObject> error : compilation.errors()) {
            Integer number = copies.numberAt(error.getPosition());
            if (number == null || ONCE_A_FILE.matcher(error.getCode()).find()) {
                return false;
            }
            if (!problems.containsKey(number)) {
                problems.put(number, new Problem(error));
                members.set(owner, list.getMethod("filter", list, Object.class)
                        .invoke(null, members.get(owner), methods.get(number)));
            }
        }
        Object context = task.getClass().getMethod("getContext").invoke(task);
        Class<?> log = Class.forName(INTERNALS + "Log");
        log.getField("nerrors").set(log.getMethod("instance", context.getClass()).invoke(null, context), 0);
        return true;
    }
}
