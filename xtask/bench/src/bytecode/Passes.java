import dev.ginrs.shaded.asm.ClassReader;
import dev.ginrs.shaded.asm.ClassWriter;
import dev.ginrs.shaded.asm.Opcodes;
import dev.ginrs.shaded.asm.tree.ClassNode;
import dev.ginrs.shaded.asm.tree.InsnNode;
import dev.ginrs.shaded.asm.tree.MethodNode;
import dev.ginrs.shaded.gson.Gson;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.compile.Fingerprints;
import dev.ginrs.worker.compile.Graft;
import dev.ginrs.worker.gate.ReadUses;
import dev.ginrs.worker.profile.Rewriting;
import dev.ginrs.worker.runtime.ClassStore;
import dev.ginrs.worker.runtime.Initialisers;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.watch.Watching;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Puts each class in a folder through each of the worker's passes and the verifier, and prints what fails. */
public final class Passes {
    private final Map<String, byte[]> classes = new TreeMap<>();
    private final ClassStore store;

    private interface Pass {
        /** The versions of the class that the pass makes. */
        List<byte[]> apply(String name, byte[] bytes) throws Exception;
    }

    private Passes(Path folder) throws Exception {
        store = new ClassStore(List.of(folder.toString()), List.of());
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(it -> it.toString().endsWith(".class")).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                classes.put(new ClassReader(bytes).getClassName().replace('/', '.'), bytes);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Passes passes = new Passes(Path.of(arguments[0]));
        List<String> linking = passes.classes.keySet().stream().filter(passes::linksUnchanged).toList();
        System.out.println("classes " + linking.size() + " " + passes.classes.size());
        passes.all().forEach((title, pass) -> {
            for (String name : linking) {
                try {
                    pass.apply(name, passes.classes.get(name)).forEach(version -> passes.link(name, version));
                } catch (Exception | LinkageError | StackOverflowError fault) {
                    Throwable cause = fault instanceof InvocationTargetException ? fault.getCause() : fault;
                    String place = Arrays.stream(cause.getStackTrace()).map(Object::toString)
                            .filter(frame -> frame.startsWith("dev.ginrs.worker")).findFirst().orElse("");
                    System.out.println(("failed " + title + " on " + name + ": " + cause + " " + place)
                            .replaceAll("\\s+", " "));
                }
            }
            System.out.println("ran " + title);
        });
    }

    private Map<String, Pass> all() {
        ToIntFunction<MethodRef> ids = method -> 70_000;
        Map<String, Pass> all = new LinkedHashMap<>();
        all.put("guard", (name, bytes) ->
                List.of(Initialisers.mark(Instrumenter.guard(bytes, (method, descriptor) -> 70_000))));
        all.put("counters", (name, bytes) -> whole(bytes, call("profile.Counters", "addTo", null, name, bytes, ids)));
        all.put("outside work", (name, bytes) ->
                whole(bytes, Rewriting.of(name, bytes, (Rewriting.Pass) make("profile.OutsideWork"))));
        all.put("first use", (name, bytes) -> changed(bytes, call("profile.FirstUse", "transform",
                make("profile.FirstUse"), null, name.replace('.', '/'), null, null, bytes)));
        for (String kind : List.of("BLOCKS", "LINES", "PREDICATES")) {
            Watching watching = new Gson().fromJson("{kind: " + kind + ", classes: []}", Watching.class);
            all.put("watching " + kind, (name, bytes) -> List.of(watching.apply(name, bytes)));
        }
        all.put("branch distances", (name, bytes) -> changed(bytes, call("generate.DistanceProbes", "watch", null,
                call("generate.DistanceProbes", "measure", make("generate.DistanceProbes"), (Object) bytes))));
        all.put("recording", (name, bytes) -> List.of(hooked(name, bytes, true)));
        all.put("timing", (name, bytes) -> List.of(hooked(name, bytes, false)));
        all.put("fingerprints", this::fingerprint);
        all.put("uses", Passes::readUses);
        all.put("grafting", Passes::graft);
        all.put("behaviour", this::probe);
        return all;
    }

    private static List<byte[]> changed(byte[] bytes, Object changed) {
        return List.of(changed == null ? bytes : (byte[]) changed);
    }

    /** These passes catch their own faults, and then list the whole class as uncounted. */
    private static List<byte[]> whole(byte[] bytes, Object changed) throws Exception {
        Field field = Rewriting.class.getDeclaredField("UNCOUNTED");
        field.setAccessible(true);
        if (((List<?>) field.get(null)).removeIf(method -> ((MethodRef) method).name.isEmpty())) {
            throw new IllegalStateException("the whole class is left uncounted");
        }
        return changed(bytes, changed);
    }

    private static byte[] hooked(String name, byte[] bytes, boolean wantsValues) {
        CallHooks.Observer observer = (CallHooks.Observer) Proxy.newProxyInstance(
                CallHooks.class.getClassLoader(), new Class<?>[] {CallHooks.Observer.class},
                (self, method, values) -> method.getName().equals("equals") || wantsValues);
        byte[] hooked = bytes;
        for (MethodRef method : methods(name, bytes)) {
            hooked = CallHooks.attach(hooked, method, observer);
        }
        return hooked;
    }

    private List<byte[]> fingerprint(String name, byte[] bytes) {
        Map<String, byte[]> family = ((TreeMap<String, byte[]>) classes).subMap(name, name + "%");
        Fingerprints fingerprints = new Fingerprints(family);
        methods(name, bytes).forEach(it -> fingerprints.ofMethod(name.replace('.', '/'), it.name, it.descriptor));
        return List.of();
    }

    private static List<byte[]> readUses(String name, byte[] bytes) throws Exception {
        Object reader = new Gson().fromJson("{files: {}}", ReadUses.class);
        Object uses = make("gate.ReadUses$Uses");
        Object type = call("gate.ReadUses", "read", reader, new ClassReader(bytes), uses);
        call("gate.ReadUses", "readMethods", reader, type, uses);
        return List.of();
    }

    /** Each method is cut out of its class and grafted back. Only one whose name is its own can be cut. */
    private static List<byte[]> graft(String name, byte[] bytes) throws Exception {
        List<String> names = Program.parse(bytes).methods.stream().map(method -> method.name).toList();
        List<byte[]> versions = new ArrayList<>();
        for (MethodRef method : methods(name, bytes)) {
            if (Collections.frequency(names, method.name) == 1 && !method.name.startsWith("<")) {
                Object cut = call("compile.MethodExtractor", "extract",
                        make("compile.MethodExtractor", Map.of(name, bytes), method),
                        method.name);
                versions.add(cut == null ? bytes : new Graft(bytes, method).with((byte[]) cut));
            }
        }
        return versions;
    }

    /** Each method is probed as if a patch had replaced all of it. */
    private List<byte[]> probe(String name, byte[] bytes) throws Exception {
        String owner = name.replace('.', '/');
        Program original = new Program(Map.of(name, bytes), store);
        List<byte[]> versions = new ArrayList<>();
        for (MethodRef method : methods(name, bytes)) {
            Program variant = new Program(Map.of(name, emptied(bytes, method)), store);
            Evidence evidence = Evidence.of(original.declared(owner, method.name, method.descriptor),
                    variant.declared(owner, method.name, method.descriptor), any -> true).get(0);
            versions.add((byte[]) call("behaviour.run.TraceProbes", "apply", null, original, owner, evidence));
        }
        return versions;
    }

    private static byte[] emptied(byte[] bytes, MethodRef target) {
        ClassNode type = Program.parse(bytes);
        MethodNode method = type.methods.stream().filter(it -> target.is(it.name, it.desc)).findAny().orElseThrow();
        method.instructions.clear();
        method.tryCatchBlocks.clear();
        method.localVariables = null;
        method.visibleLocalVariableAnnotations = null;
        method.invisibleLocalVariableAnnotations = null;
        method.instructions.add(new InsnNode(Opcodes.ACONST_NULL));
        method.instructions.add(new InsnNode(Opcodes.ATHROW));
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    /** Those that a source file can declare. */
    private static List<MethodRef> methods(String name, byte[] bytes) {
        return Program.parse(bytes).methods.stream()
                .filter(it -> it.instructions.size() > 0 && (it.access & Opcodes.ACC_SYNTHETIC) == 0)
                .filter(it -> !it.name.equals("<clinit>"))
                .map(it -> new MethodRef(name, it.name, it.desc)).toList();
    }

    private boolean linksUnchanged(String name) {
        try {
            link(name, classes.get(name));
            return true;
        } catch (LinkageError | SecurityException needsAnotherLibrary) {
            return false;
        }
    }

    /** Listing its constructors makes the JVM verify a class, and runs none of its code. */
    private void link(String name, byte[] version) {
        new ClassLoader(Passes.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String wanted) throws ClassNotFoundException {
                byte[] bytes = wanted.equals(name) ? version : classes.get(wanted);
                return bytes == null ? super.findClass(wanted) : defineClass(wanted, bytes, 0, bytes.length);
            }

            void verify() {
                defineClass(name, version, 0, version.length).getDeclaredConstructors();
            }
        }.verify();
    }

    /** Most passes are private to their packages. */
    private static Object call(String type, String name, Object receiver, Object... values) throws Exception {
        Method method = Arrays.stream(Class.forName("dev.ginrs.worker." + type).getDeclaredMethods())
                .filter(it -> it.getName().equals(name) && it.getParameterCount() == values.length)
                .filter(it -> values[0] == null || it.getParameterTypes()[0].isInstance(values[0]))
                .findAny().orElseThrow();
        method.setAccessible(true);
        return method.invoke(receiver, values);
    }

    private static Object make(String type, Object... values) throws Exception {
        Constructor<?> constructor = Arrays.stream(Class.forName("dev.ginrs.worker." + type).getDeclaredConstructors())
                .filter(it -> it.getParameterCount() == values.length).findAny().orElseThrow();
        constructor.setAccessible(true);
        return constructor.newInstance(values);
    }
}
