import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.core.resources.IFolder;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jdt.core.IClasspathEntry;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IField;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.ILocalVariable;
import org.eclipse.jdt.core.IMember;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.IVariableBinding;
import org.eclipse.jdt.core.manipulation.JavaManipulation;
import org.eclipse.jdt.internal.core.manipulation.JavaManipulationPlugin;
import org.eclipse.jdt.internal.corext.codemanipulation.CodeGenerationSettings;
import org.eclipse.jdt.internal.corext.refactoring.RefactoringAvailabilityTesterCore;
import org.eclipse.jdt.internal.corext.refactoring.code.ExtractMethodRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.ExtractTempRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.InlineMethodRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.InlineTempRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.rename.JavaRenameProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.MethodChecks;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameFieldProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameLocalVariableProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameNonVirtualMethodProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameVirtualMethodProcessor;
import org.eclipse.jdt.internal.corext.refactoring.structure.MoveInstanceMethodProcessor;
import org.eclipse.jdt.internal.corext.refactoring.structure.MoveStaticMembersProcessor;
import org.eclipse.jdt.internal.corext.refactoring.structure.PullUpRefactoringProcessor;
import org.eclipse.jdt.internal.corext.refactoring.util.RefactoringASTParser;
import org.eclipse.ltk.core.refactoring.Change;
import org.eclipse.ltk.core.refactoring.CompositeChange;
import org.eclipse.ltk.core.refactoring.Refactoring;
import org.eclipse.ltk.core.refactoring.RefactoringStatus;
import org.eclipse.ltk.core.refactoring.TextEditBasedChange;
import org.eclipse.ltk.core.refactoring.participants.ProcessorBasedRefactoring;
import org.eclipse.osgi.launch.Equinox;
import org.eclipse.text.templates.TemplateStoreCore;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.wiring.BundleWiring;

/** Starts Eclipse without its windows, and answers requests in the form that gin's manual gives. */
public final class EclipseEngine {
    private EclipseEngine() {
    }

    public static void main(String[] arguments) throws Exception {
        // Eclipse's threads would keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, cause) -> {
            cause.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        PrintStream replies = new PrintStream(System.out, true, "UTF-8");
        System.setOut(System.err);
        Object refactorer = insideEclipse().loadClass("EclipseEngine$Refactorer").getConstructor().newInstance();
        Method reply = refactorer.getClass().getMethod("reply", String[].class);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(reply.invoke(refactorer, (Object) line.split("\t", -1)).toString().replaceAll("\\R", " "));
        }
        Runtime.getRuntime().halt(0);
    }

    /** Eclipse's classes work only as its own loaders define them, so the code that uses them is loaded again. */
    private static ClassLoader insideEclipse() throws BundleException, IOException {
        Path home = Files.createTempDirectory(Path.of("").toAbsolutePath(), "eclipse");
        Equinox equinox = new Equinox(Map.of(
                "org.osgi.framework.storage", home.resolve("storage").toString(),
                "osgi.instance.area", home.resolve("workspace").toUri().toString()));
        equinox.start();
        Map<String, Bundle> bundles = new HashMap<>();
        for (String jar : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!new File(jar).getName().startsWith("org.eclipse.osgi-")) {
                Bundle bundle = equinox.getBundleContext().installBundle("reference:file:" + jar);
                bundles.put(bundle.getSymbolicName(), bundle);
            }
        }
        for (String name : List.of("org.apache.felix.scr", "org.eclipse.equinox.common", "org.eclipse.equinox.registry",
                "org.eclipse.core.runtime", "org.eclipse.core.contenttype", "org.eclipse.core.filesystem",
                "org.eclipse.core.resources", "org.eclipse.core.filebuffers", "org.eclipse.ltk.core.refactoring",
                "org.eclipse.jdt.core", "org.eclipse.jdt.core.manipulation")) {
            bundles.get(name).start();
        }
        Bundle refactorings = bundles.get("org.eclipse.jdt.core.manipulation");
        return new ClassLoader(refactorings.adapt(BundleWiring.class).getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                try (InputStream own = EclipseEngine.class.getResourceAsStream(name + ".class")) {
                    if (own == null) {
                        throw new ClassNotFoundException(name);
                    }
                    byte[] bytes = own.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        };
    }

    /** Takes each refactoring through the steps of its dialog, with the dialog's defaults. */
    public static final class Refactorer {
        private static final String NODE = "org.eclipse.jdt.ui";

        private final IProgressMonitor monitor = new NullProgressMonitor();
        private final CodeGenerationSettings settings = new CodeGenerationSettings();
        private final IJavaProject project;
        private final IFolder sources;
        private String setUp = "";

        public Refactorer() throws CoreException {
            // The user interface would set these.
            JavaManipulation.setPreferenceNodeId(NODE);
            IEclipsePreferences preferences = InstanceScope.INSTANCE.getNode(NODE);
            preferences.put(NODE + ".importorder", "java;javax;org;com");
            preferences.put(NODE + ".ondemandthreshold", "99");
            preferences.put(NODE + ".staticondemandthreshold", "99");
            JavaManipulation.setCodeTemplateStore(new TemplateStoreCore(preferences, "templates"));
            JavaManipulationPlugin.getDefault().getMembersOrderPreferenceCacheCommon().install();
            settings.tabWidth = 4;
            settings.indentWidth = 4;

            IProject resource = ResourcesPlugin.getWorkspace().getRoot().getProject("program");
            IProjectDescription description = ResourcesPlugin.getWorkspace().newProjectDescription("program");
            description.setNatureIds(new String[] {JavaCore.NATURE_ID});
            resource.create(description, monitor);
            resource.open(monitor);
            resource.setDefaultCharset("UTF-8", monitor);
            sources = resource.getFolder("src");
            sources.createLink(path(System.getenv("GIN_SOURCES")), IResource.NONE, monitor);
            project = JavaCore.create(resource);
        }

        public String reply(String[] request) throws CoreException, IOException {
            if (request[0].equals("list")) {
                return "done\textract-method extract-variable inline-method inline-variable pull-up rename move";
            }
            open(request[5], request[6]);
            try {
                ICompilationUnit unit = JavaCore.createCompilationUnitFrom(sources.getFile(request[1]));
                int start = Integer.parseInt(request[2]);
                Refactoring refactoring =
                        start(request[0], unit, start, Integer.parseInt(request[3]) - start, request[4]);
                require(refactoring.checkFinalConditions(monitor));
                Change change = refactoring.createChange(monitor);
                write(change);
                change.dispose();
                return "done";
            } catch (Refusal refusal) {
                return "refused\t" + refusal.getMessage();
            } catch (CoreException | RuntimeException | AssertionError | StackOverflowError e) {
                return "crashed\t" + e + "\t" + Stream.of(e.getStackTrace()).limit(8).map(String::valueOf)
                        .collect(Collectors.joining("\t"));
            }
        }

        private void open(String release, String classpath) throws CoreException {
            sources.refreshLocal(IResource.DEPTH_INFINITE, monitor);
            if (setUp.equals(release + classpath)) {
                return;
            }
            setUp = release + classpath;
            List<IClasspathEntry> entries = new ArrayList<>(List.of(JavaCore.newSourceEntry(sources.getFullPath())));
            String jdk = System.getProperty("java.home") + "/lib/jrt-fs.jar";
            for (String entry : (jdk + File.pathSeparator + classpath).split(File.pathSeparator)) {
                entries.add(JavaCore.newLibraryEntry(path(entry), null, null));
            }
            project.setRawClasspath(entries.toArray(new IClasspathEntry[0]), project.getPath().append("bin"), monitor);
            Map<String, String> options = new HashMap<>();
            JavaCore.setComplianceOptions(Integer.parseInt(release) > 8 ? release : "1.8", options);
            options.put("org.eclipse.jdt.core.formatter.tabulation.char", JavaCore.SPACE);
            project.setOptions(options);
        }

        private Refactoring start(String name, ICompilationUnit unit, int start, int length, String choice)
                throws CoreException {
            switch (name) {
                case "extract-method":
                    ExtractMethodRefactoring method = started(new ExtractMethodRefactoring(unit, start, length));
                    method.setDestination(choice.equals("outermost") ? method.getDestinations().length - 1 : 0);
                    method.setMethodName("extracted");
                    return method;
                case "extract-variable":
                    ExtractTempRefactoring variable = started(new ExtractTempRefactoring(unit, start, length));
                    variable.setTempName("extracted");
                    return variable;
                case "inline-method":
                    InlineMethodRefactoring inlining =
                            started(InlineMethodRefactoring.create(unit, parse(unit), start, length));
                    require(inlining.setCurrentMode(inlining.getInitialMode()));
                    return inlining;
                case "inline-variable":
                    return started(new InlineTempRefactoring(unit, parse(unit), start, length));
                case "pull-up":
                    return pullUp((IMember) selected(unit, start, length));
                case "rename":
                    return rename(selected(unit, start, length), choice);
                default:
                    return move((IMember) selected(unit, start, length), choice);
            }
        }

        private Refactoring pullUp(IMember member) throws CoreException {
            offeredIf(RefactoringAvailabilityTesterCore.isPullUpAvailable(member));
            IMember[] members = {member};
            PullUpRefactoringProcessor processor = new PullUpRefactoringProcessor(members, settings);
            Refactoring refactoring = started(new ProcessorBasedRefactoring(processor));
            IType[] candidates = processor.getCandidateTypes(new RefactoringStatus(), monitor);
            offeredIf(candidates.length > 0);
            processor.setDestinationType(candidates[candidates.length - 1]);
            processor.setReplace(true);
            if (member instanceof IMethod) {
                processor.setDeletedMethods(new IMethod[] {(IMethod) member});
            }
            return refactoring;
        }

        private Refactoring rename(IJavaElement element, String name) throws CoreException {
            offeredIf(RefactoringAvailabilityTesterCore.isRenameElementAvailable(element));
            JavaRenameProcessor processor =
                    element instanceof ILocalVariable ? new RenameLocalVariableProcessor((ILocalVariable) element)
                    : element instanceof IField ? new RenameFieldProcessor((IField) element)
                    : MethodChecks.isVirtual((IMethod) element) ? new RenameVirtualMethodProcessor((IMethod) element)
                    : new RenameNonVirtualMethodProcessor((IMethod) element);
            Refactoring refactoring = started(new ProcessorBasedRefactoring(processor));
            require(processor.checkNewElementName(name));
            processor.setNewElementName(name);
            return refactoring;
        }

        /** A static member goes to the class that is named, and any other to the class of a parameter or a field. */
        private Refactoring move(IMember member, String destination) throws CoreException {
            if (RefactoringAvailabilityTesterCore.isMoveStaticAvailable(member)) {
                MoveStaticMembersProcessor processor = new MoveStaticMembersProcessor(new IMember[] {member}, settings);
                Refactoring refactoring = started(new ProcessorBasedRefactoring(processor));
                offeredIf(project.findType(destination) != null);
                processor.setDestinationTypeFullyQualifiedName(destination);
                return refactoring;
            }
            offeredIf(member instanceof IMethod
                    && RefactoringAvailabilityTesterCore.isMoveMethodAvailable((IMethod) member));
            MoveInstanceMethodProcessor processor = new MoveInstanceMethodProcessor((IMethod) member, settings);
            Refactoring refactoring = started(new ProcessorBasedRefactoring(processor));
            IVariableBinding[] targets = processor.getPossibleTargets();
            offeredIf(targets.length > 0);
            processor.setTarget(targets[0]);
            processor.setInlineDelegator(true);
            processor.setRemoveDelegator(true);
            return refactoring;
        }

        private <R extends Refactoring> R started(R refactoring) throws CoreException {
            offeredIf(refactoring != null);
            require(refactoring.checkInitialConditions(monitor));
            return refactoring;
        }

        private void write(Change change) throws CoreException, IOException {
            if (change instanceof CompositeChange) {
                for (Change part : ((CompositeChange) change).getChildren()) {
                    write(part);
                }
                return;
            }
            offeredIf(change instanceof TextEditBasedChange);
            Object changed = change.getModifiedElement();
            IResource file =
                    changed instanceof IJavaElement ? ((IJavaElement) changed).getResource() : (IResource) changed;
            Path result = Path.of(System.getenv("GIN_RESULTS"), file.getFullPath().removeFirstSegments(2).toString());
            Files.createDirectories(result.getParent());
            Files.writeString(result, ((TextEditBasedChange) change).getPreviewContent(monitor));
        }

        private static IJavaElement selected(ICompilationUnit unit, int start, int length) throws CoreException {
            IJavaElement[] elements = unit.codeSelect(start, length);
            offeredIf(elements.length == 1);
            return elements[0];
        }

        private static CompilationUnit parse(ICompilationUnit unit) {
            return new RefactoringASTParser(AST.getJLSLatest()).parse(unit, true);
        }

        private static org.eclipse.core.runtime.Path path(String text) {
            return new org.eclipse.core.runtime.Path(text);
        }

        private static void offeredIf(boolean isOffered) {
            if (!isOffered) {
                throw new Refusal("It is not offered.");
            }
        }

        private static void require(RefactoringStatus status) {
            if (!status.isOK()) {
                throw new Refusal(status.getEntryWithHighestSeverity().getMessage());
            }
        }
    }

    /** A warning counts as a refusal, since the user is told. */
    static final class Refusal extends RuntimeException {
        Refusal(String message) {
            super(message);
        }
    }
}
