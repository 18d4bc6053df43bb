import com.ibm.wala.classLoader.IClass;
import com.ibm.wala.classLoader.IMethod;
import com.ibm.wala.classLoader.Language;
import com.ibm.wala.core.util.config.AnalysisScopeReader;
import com.ibm.wala.ipa.callgraph.AnalysisCacheImpl;
import com.ibm.wala.ipa.callgraph.AnalysisOptions;
import com.ibm.wala.ipa.callgraph.AnalysisScope;
import com.ibm.wala.ipa.callgraph.CGNode;
import com.ibm.wala.ipa.callgraph.CallGraph;
import com.ibm.wala.ipa.callgraph.CallGraphBuilder;
import com.ibm.wala.ipa.callgraph.Entrypoint;
import com.ibm.wala.ipa.callgraph.MethodTargetSelector;
import com.ibm.wala.ipa.callgraph.cha.CHACallGraph;
import com.ibm.wala.ipa.callgraph.impl.Util;
import com.ibm.wala.ipa.cha.ClassHierarchy;
import com.ibm.wala.ipa.cha.ClassHierarchyFactory;
import com.ibm.wala.ssa.IR;
import com.ibm.wala.ssa.SSACFG;
import com.ibm.wala.ssa.SSAFieldAccessInstruction;
import com.ibm.wala.types.ClassLoaderReference;
import com.ibm.wala.types.TypeName;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;

/** Writes WALA's view of a program. It takes the folder of classes, the libraries and the file to write. */
public final class WalaGraphs {
    private static PrintWriter out;

    private WalaGraphs() {
    }

    public static void main(String[] arguments) throws Exception {
        out = new PrintWriter(arguments[2], "UTF-8");
        AnalysisScope scope = AnalysisScopeReader.instance.makeJavaBinaryAnalysisScope(arguments[0], null);
        if (!arguments[1].isEmpty()) {
            AnalysisScopeReader.instance.addClassPathToScope(arguments[1], scope, ClassLoaderReference.Extension);
        }
        ClassHierarchy hierarchy = ClassHierarchyFactory.makeWithRoot(scope);
        AnalysisCacheImpl cache = new AnalysisCacheImpl();
        hierarchy.getLoader(ClassLoaderReference.Application).iterateAllClasses()
                .forEachRemaining(type -> describe(type, cache));
        for (String algorithm : List.of("cha", "rta", "points-to")) {
            try {
                CallGraph graph = build(algorithm, hierarchy, cache);
                for (CGNode node : graph) {
                    String caller = node.getMethod().getSignature();
                    write("node", algorithm, caller);
                    graph.getSuccNodes(node).forEachRemaining(
                            next -> write("edge", algorithm, caller, next.getMethod().getSignature()));
                }
            } catch (Exception | Error crash) {
                write("failed", algorithm, account(crash));
                crash.printStackTrace();
            }
            out.println();
            out.flush();
        }
    }

    private static CallGraph build(String algorithm, ClassHierarchy hierarchy, AnalysisCacheImpl cache)
            throws Exception {
        Iterable<Entrypoint> entries = Util.makeMainEntrypoints(hierarchy, "Lgin/Driver");
        if (algorithm.equals("cha")) {
            CHACallGraph graph = new CHACallGraph(hierarchy, true);
            graph.init(entries);
            return graph;
        }
        AnalysisOptions options = new AnalysisOptions(hierarchy.getScope(), entries);
        options.setReflectionOptions(AnalysisOptions.ReflectionOptions.NONE);
        CallGraphBuilder<?> builder = algorithm.equals("rta") ? Util.makeRTABuilder(options, cache, hierarchy)
                : Util.makeZeroCFABuilder(Language.JAVA, options, cache, hierarchy);
        // Only the program's own methods are analysed, and those that WALA writes for its lambdas.
        MethodTargetSelector usual = options.getMethodTargetSelector();
        options.setSelector((MethodTargetSelector) (caller, site, receiver) -> {
            IMethod target = usual.getCalleeTarget(caller, site, receiver);
            return target == null || isOwn(target.getDeclaringClass()) || target.isWalaSynthetic()
                    && target.getSignature().toLowerCase().contains("lambda") ? target : null;
        });
        return builder.makeCallGraph(options, null);
    }

    private static boolean isOwn(IClass type) {
        return type.getClassLoader().getReference().equals(ClassLoaderReference.Application);
    }

    private static void describe(IClass type, AnalysisCacheImpl cache) {
        String name = nameOf(type.getName());
        write("class", name);
        if (type.getSuperclass() != null) {
            write("supertype", name, nameOf(type.getSuperclass().getName()));
        }
        type.getDirectInterfaces().forEach(parent -> write("supertype", name, nameOf(parent.getName())));
        type.getDeclaredInstanceFields().forEach(field -> write("field", name, field.getName()));
        type.getDeclaredStaticFields().forEach(field -> write("field", name, field.getName()));
        for (IMethod method : type.getDeclaredMethods()) {
            write("method", name, method.getSignature());
            try {
                if (!method.isAbstract() && !method.isNative()) {
                    describe(method.getSignature(), cache.getIR(method));
                }
            } catch (RuntimeException | Error crash) {
                write("failed", method.getSignature(), account(crash));
            }
        }
    }

    private static void describe(String method, IR body) {
        write("body", method);
        body.iterateCallSites().forEachRemaining(site -> write("calls", method, site.getDeclaredTarget().getName()));
        body.iterateNormalInstructions().forEachRemaining(instruction -> {
            if (instruction instanceof SSAFieldAccessInstruction) {
                write("accesses", method, ((SSAFieldAccessInstruction) instruction).getDeclaredField().getName());
            }
        });
        body.getControlFlowGraph().forEach(block -> {
            if (block instanceof SSACFG.ExceptionHandlerBasicBlock) {
                block.getCaughtExceptionTypes().forEachRemaining(it -> write("catches", method, nameOf(it.getName())));
            }
        });
    }

    private static String nameOf(TypeName type) {
        return type.toString().substring(1).replace('/', '.');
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
