import java.io.File;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import soot.Body;
import soot.G;
import soot.Modifier;
import soot.PackManager;
import soot.Scene;
import soot.SootClass;
import soot.SootMethod;
import soot.Unit;
import soot.jimple.Stmt;
import soot.jimple.toolkits.callgraph.Edge;
import soot.options.Options;

/** Writes Soot's view of a program. It takes the folder of classes, the libraries and the file to write. */
public final class SootGraphs {
    private static PrintWriter out;

    private SootGraphs() {
    }

    public static void main(String[] arguments) throws Exception {
        out = new PrintWriter(arguments[2], "UTF-8");
        for (String algorithm : List.of("cha", "rta", "points-to")) {
            try {
                load(arguments[0], arguments[1], algorithm);
                if (algorithm.equals("cha")) {
                    new ArrayList<>(Scene.v().getApplicationClasses()).forEach(SootGraphs::describe);
                }
                PackManager.v().getPack("cg").apply();
                Scene.v().getReachableMethods().listener()
                        .forEachRemaining(it -> write("node", algorithm, it.method()));
                for (Edge edge : Scene.v().getCallGraph()) {
                    // Soot adds edges of its own for the callbacks of libraries that it knows.
                    if (!edge.kind().isFake()) {
                        write("edge", algorithm, edge.src(), edge.tgt());
                    }
                }
            } catch (RuntimeException | Error crash) {
                write("failed", algorithm, account(crash));
                crash.printStackTrace();
            }
            out.println();
            out.flush();
        }
    }

    private static void load(String classes, String libraries, String algorithm) {
        G.reset();
        Options options = Options.v();
        options.set_process_dir(List.of(classes));
        options.set_soot_classpath(libraries.isEmpty() ? classes : classes + File.pathSeparator + libraries);
        options.set_prepend_classpath(true);
        options.set_src_prec(Options.src_prec_only_class);
        options.set_whole_program(true);
        options.set_allow_phantom_refs(true);
        options.set_no_bodies_for_excluded(true);
        options.set_exclude(List.of("java.*", "javax.*", "jdk.*", "sun.*", "com.sun.*"));
        options.set_output_format(Options.output_format_none);
        if (!algorithm.equals("cha")) {
            options.setPhaseOption("cg.spark", algorithm.equals("rta") ? "on,rta:true,on-fly-cg:false" : "on");
        }
        Scene.v().loadNecessaryClasses();
        // Only the program's own methods are analysed, so the others are said to have no bytecode.
        for (SootClass library : Scene.v().getLibraryClasses()) {
            if (library.resolvingLevel() >= SootClass.SIGNATURES) {
                library.getMethods().stream().filter(SootMethod::isConcrete)
                        .forEach(method -> method.setModifiers(method.getModifiers() | Modifier.NATIVE));
            }
        }
        Scene.v().setEntryPoints(List.of(Scene.v().getSootClass("gin.Driver").getMethodByName("main")));
    }

    private static void describe(SootClass type) {
        write("class", type);
        if (type.hasSuperclass()) {
            write("supertype", type, type.getSuperclass());
        }
        type.getInterfaces().forEach(parent -> write("supertype", type, parent));
        type.getFields().forEach(field -> write("field", type, field.getName()));
        for (SootMethod method : new ArrayList<>(type.getMethods())) {
            write("method", type, method);
            try {
                if (method.isConcrete()) {
                    describe(method, method.retrieveActiveBody());
                }
            } catch (RuntimeException crash) {
                write("failed", method, account(crash));
            }
        }
    }

    private static void describe(SootMethod method, Body body) {
        write("body", method);
        for (Unit unit : body.getUnits()) {
            Stmt statement = (Stmt) unit;
            if (statement.containsInvokeExpr()) {
                write("calls", method, statement.getInvokeExpr().getMethodRef().getName());
            }
            if (statement.containsFieldRef()) {
                write("accesses", method, statement.getFieldRef().getFieldRef().name());
            }
        }
        body.getTraps().forEach(trap -> write("catches", method, trap.getException()));
    }

    /** Soot puts names in quotes if they are keywords of its own language. */
    /** Says where it was thrown, which may be in this set-up and not in the framework. */
    private static String account(Throwable crash) {
        return crash + Stream.of(crash.getStackTrace()).filter(frame -> frame.getModuleName() == null)
                .map(frame -> ": at " + frame).findFirst().orElse("");
    }

    private static void write(String kind, Object... columns) {
        out.print(kind);
        for (Object column : columns) {
            out.print("\t" + column.toString().replace("'", "").replaceAll("[\t\r\n]", " "));
        }
        out.println();
    }
}
