import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import sootup.callgraph.CallGraph;
import sootup.callgraph.ClassHierarchyAnalysisAlgorithm;
import sootup.callgraph.RapidTypeAnalysisAlgorithm;
import sootup.core.inputlocation.AnalysisInputLocation;
import sootup.core.jimple.common.stmt.Stmt;
import sootup.core.model.Body;
import sootup.core.model.SootClass;
import sootup.core.model.SootMethod;
import sootup.core.model.SourceType;
import sootup.core.signatures.MethodSignature;
import sootup.java.bytecode.frontend.inputlocation.DefaultRuntimeAnalysisInputLocation;
import sootup.java.bytecode.frontend.inputlocation.JavaClassPathAnalysisInputLocation;
import sootup.java.core.views.JavaView;

/** Writes SootUp's view of a program. It takes the folder of classes, the libraries and the file to write. */
public final class SootUpGraphs {
    private static PrintWriter out;

    private SootUpGraphs() {
    }

    public static void main(String[] arguments) throws Exception {
        out = new PrintWriter(arguments[2], "UTF-8");
        List<AnalysisInputLocation> locations = new ArrayList<>();
        locations.add(new JavaClassPathAnalysisInputLocation(arguments[0], SourceType.Application));
        new JavaView(locations.get(0)).getClasses().forEach(SootUpGraphs::describe);
        // SootUp does not analyse the methods of a library.
        locations.add(new DefaultRuntimeAnalysisInputLocation(SourceType.Library));
        if (!arguments[1].isEmpty()) {
            locations.add(new JavaClassPathAnalysisInputLocation(arguments[1], SourceType.Library));
        }
        JavaView view = new JavaView(locations);
        List<MethodSignature> entries = List.of(
                view.getIdentifierFactory().parseMethodSignature("<gin.Driver: void main(java.lang.String[])>"));
        for (String algorithm : List.of("cha", "rta")) {
            try {
                CallGraph graph = (algorithm.equals("cha") ? new ClassHierarchyAnalysisAlgorithm(view)
                        : new RapidTypeAnalysisAlgorithm(view)).initialize(entries);
                for (MethodSignature caller : graph.getMethodSignatures()) {
                    write("node", algorithm, caller);
                    graph.callTargetsFrom(caller).forEach(callee -> write("edge", algorithm, caller, callee));
                }
            } catch (RuntimeException | Error crash) {
                write("failed", algorithm, account(crash));
                crash.printStackTrace();
            }
            out.println();
            out.flush();
        }
    }

    private static void describe(SootClass type) {
        write("class", type.getType());
        type.getSuperclass().ifPresent(parent -> write("supertype", type.getType(), parent));
        type.getInterfaces().forEach(parent -> write("supertype", type.getType(), parent));
        type.getFields().forEach(field -> write("field", type.getType(), field.getName()));
        for (SootMethod method : type.getMethods()) {
            write("method", type.getType(), method.getSignature());
            try {
                if (method.hasBody()) {
                    describe(method.getSignature(), method.getBody());
                }
            } catch (RuntimeException crash) {
                write("failed", method.getSignature(), crash.getCause() == null ? crash : crash.getCause());
            }
        }
    }

    private static void describe(MethodSignature method, Body body) {
        write("body", method);
        for (Stmt statement : body.getStmts()) {
            if (statement.isInvokableStmt()) {
                statement.asInvokableStmt().getInvokeExpr()
                        .ifPresent(call -> write("calls", method, call.getMethodSignature().getName()));
            }
            if (statement.containsFieldRef()) {
                write("accesses", method, statement.getFieldRef().getFieldSignature().getName());
            }
        }
        // The graph of a body has had another name in each major version, and its text has stayed.
        body.toString().lines().map(String::trim).filter(line -> line.startsWith("catch "))
                .forEach(line -> write("catches", method, line.split(" ")[1]));
    }

    /** Says where it was thrown, which may be in this set-up and not in the framework. */
    private static String account(Throwable crash) {
        return crash + Stream.of(crash.getStackTrace()).filter(frame -> frame.getModuleName() == null)
                .map(frame -> ": at " + frame).findFirst().orElse("");
    }

    private static void write(String kind, Object... columns) {
        out.print(kind);
        for (Object column : columns) {
            out.print("\t" + column.toString().replaceAll("[\t\r\n]", " "));
        }
        out.println();
    }
}
