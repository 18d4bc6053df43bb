package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.JvmDefault;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Values;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import dev.ginrs.worker.testing.TestRun;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodInsnNode;

/** Runs tests on the original, and turns the calls that each makes into the project into scripts. */
final class ScriptRecorder {
    private static final int MOST_STEPS = 60_000;
    private static final int MOST_CALLS_OF_A_SITE = 24;
    private static final int LONGEST_SCRIPT = 40;

    private final Predicate<Executable> mayCall;
    private final ClassLoader loader;
    private final Speller speller;
    private final List<Recipe> steps = new ArrayList<>();
    /** For each step this is the test that made it, or null for a set-up. */
    private final List<Object> tests = new ArrayList<>();
    private final Map<Object, Integer> variables = new IdentityHashMap<>();
    private final Map<Integer, Integer> unfinished = new HashMap<>();
    private final Map<List<Object>, Integer> calls = new HashMap<>();
    /** For each site and test, these are the callees of the steps that were kept of its calls. */
    private final Map<List<Object>, List<ExecutableRef>> kept = new HashMap<>();
    private final Map<ExecutableRef, Double> turns = new IdentityHashMap<>();
    /** These are the mocks that have steps in the running test, or in a set-up. */
    private final List<Object> mocks = new ArrayList<>();
    private TestRun run;

    ScriptRecorder(Predicate<Executable> mayCall, Set<String> changedClasses) {
        this(mayCall, changedClasses, Collections.emptyMap());
    }

    /** The tests run on the classes of {@code overlay}, in the place of the original's. */
    ScriptRecorder(Predicate<Executable> mayCall, Set<String> changedClasses, Map<String, byte[]> overlay) {
        this.mayCall = mayCall;
        Session session = Session.current();
        loader = session.loader(name -> {
            if (overlay.containsKey(name)) {
                return overlay.get(name);
            }
            byte[] bytes = session.classBytes(name);
            return bytes == null || session.classes().isMain(name) ? bytes : CallSites.instrument(bytes);
        });
        speller = new Speller(loader, variables, changedClasses);
    }

    /** Begins no further class of tests once the time is over. */
    List<Script> record(List<Selection> classes, long nanos) {
        long start = System.nanoTime();
        CallSites.recorder = this;
        for (int i = 0; i < classes.size() && System.nanoTime() - start < nanos; i++) {
            run = new TestRun(classes.subList(i, i + 1), new TestRun.Rules());
            run.execute(loader);
        }
        CallSites.recorder = null;
        Map<Object, List<Integer>> byTest = new LinkedHashMap<>();
        Map<Integer, List<Integer>> setUps = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            int step = i;
            if (tests.get(i) != null) {
                byTest.computeIfAbsent(tests.get(i), key -> new ArrayList<>()).add(i);
            } else {
                Script.variablesIn(steps.get(i)).limit(1).forEach(it -> setUps.computeIfAbsent(
                                it, key -> new ArrayList<>())
                        .add(step));
            }
        }
        kept.forEach((place, callees) -> callees.forEach(it -> turns.put(it, 1.0 * calls.get(place) / callees.size())));
        Map<Script, Script> scripts = new LinkedHashMap<>();
        byTest.values().stream().flatMap(own -> split(scriptOf(own, setUps)).stream())
                .forEach(script -> scripts.merge(script, script, this::absorbing));
        return new ArrayList<>(scripts.values());
    }

    /** Takes the very callee of a step, which stands for the later turns of its loop and for equal scripts too. */
    double turnsOf(ExecutableRef callee) {
        return turns.getOrDefault(callee, 1.0);
    }

    private Script absorbing(Script first, Script equal) {
        for (int i = 0; i < first.length(); i++) {
            ExecutableRef own = Script.calleeOf(first.steps.get(i));
            ExecutableRef other = Script.calleeOf(equal.steps.get(i));
            if (own != other) {
                turns.put(own, turnsOf(own) + turnsOf(other));
            }
        }
        return first;
    }

    synchronized void begin(int site, MethodInsnNode call, Object[] operands) {
        unfinished.remove(site);
        TestId running = run.running();
        Object test = running == null ? null : running.owner + running.id;
        boolean isInstance = call.getOpcode() != Opcodes.INVOKESTATIC && !call.name.equals("<init>");
        if (isInstance && speller.isMock(operands[0])
                || isInstance && !variables.containsKey(operands[0]) && call.owner.startsWith("java/")
                || calls.merge(Arrays.asList(site, test), 1, Integer::sum) > MOST_CALLS_OF_A_SITE && test != null
                || steps.size() > MOST_STEPS) {
            return;
        }
        try {
            Executable callee = find(call);
            List<Recipe> parts = new ArrayList<>();
            for (int i = 0; i < operands.length && callee != null && mayCall.test(callee); i++) {
                parts.add(variableFor(operands[i], test));
            }
            if (callee != null && mayCall.test(callee)) {
                Recipe step = Recipe.call(callee, parts);
                unfinished.put(site, add(step, test));
                kept.computeIfAbsent(Arrays.asList(site, test), key -> new ArrayList<>()).add(Script.calleeOf(step));
                // A test often tells a mock its answers only after it has handed the mock over.
                mocks.removeIf(mock -> !Arrays.asList(test, null).contains(tests.get(variables.get(mock))));
                for (Object mock : mocks) {
                    steps.set(variables.get(mock), speller.recorded(mock));
                }
            }
        } catch (Unrecordable
                | ReflectiveOperationException
                | IOException
                | LinkageError
                | RuntimeException unrepeatable) {
            // A script is valid without this call, and without those that use its result.
        }
    }

    synchronized void end(int site, Object result) {
        Integer step = unfinished.remove(site);
        if (step != null && !Values.isPlain(result) && !(result instanceof Enum)) {
            variables.putIfAbsent(result, step);
        }
    }

    /** An object that can change gets a step of its own, so that later steps can pass it again or look at it. */
    private Recipe variableFor(Object operand, Object test)
            throws Unrecordable, ReflectiveOperationException, IOException {
        Recipe recipe = speller.spell(operand);
        if (Values.isPlain(operand) || recipe.kind == Recipe.Kind.ALIAS || recipe.kind == Recipe.Kind.CONSTANT) {
            return recipe;
        }
        int step = add(recipe, test);
        // A test may change an array or a collection between two calls, which no step would repeat.
        if (!recipe.isSequence() && recipe.kind != Recipe.Kind.MAP) {
            variables.put(operand, step);
        }
        if (speller.isMock(operand)) {
            mocks.add(operand);
        }
        return Script.variable(step);
    }

    private int add(Recipe step, Object test) {
        steps.add(step);
        tests.add(test);
        return steps.size() - 1;
    }

    private Executable find(MethodInsnNode call) throws ReflectiveOperationException {
        Class<?> owner = Class.forName(call.owner.replace('/', '.'), false, loader);
        Class<?>[] parameters = MethodType.fromMethodDescriptorString(call.desc, loader).parameterArray();
        return call.name.equals("<init>")
                ? owner.getDeclaredConstructor(parameters)
                : Types.supertypes(owner)
                        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                        .filter(method -> method.getName().equals(call.name)
                                && !method.isBridge()
                                && Arrays.equals(method.getParameterTypes(), parameters))
                        .findFirst()
                        .orElse(null);
    }

    /** Adds to a test's own steps those that made what they use, and those of set-ups that prepared it. */
    private Script scriptOf(List<Integer> own, Map<Integer, List<Integer>> setUps) {
        Set<Integer> needed = new TreeSet<>();
        for (Deque<Integer> pending = new ArrayDeque<>(own); !pending.isEmpty(); ) {
            int step = pending.pop();
            if (needed.add(step)) {
                Script.variablesIn(steps.get(step)).forEach(pending::push);
                setUps.getOrDefault(step, Collections.emptyList()).stream()
                        .limit(LONGEST_SCRIPT / 2)
                        .forEach(pending::push);
            }
        }
        List<Integer> numbers = new ArrayList<>(needed);
        return new Script(Lists.map(numbers, step -> Script.renumbered(steps.get(step),
                variable -> Collections.binarySearch(numbers, variable))), JvmDefault.NONE);
    }

    /** Parts the steps that share no object. A part that is too long gives a script for each of its last calls. */
    private static List<Script> split(Script script) {
        int[] parts = IntStream.range(0, script.length()).toArray();
        for (int i = 0; i < parts.length; i++) {
            int step = i;
            Script.variablesIn(script.steps.get(i)).map(used -> parts[used])
                    .forEach(joined -> Arrays.setAll(parts, each -> parts[each] == joined ? step : parts[each]));
        }
        List<Script> scripts = new ArrayList<>();
        IntStream.of(parts).distinct().mapToObj(part -> script.keeping(step -> parts[step] == part)).forEach(part -> {
            scripts.add(part.keeping(step -> step < LONGEST_SCRIPT));
            IntStream.range(LONGEST_SCRIPT, Math.min(part.length(), 3 * LONGEST_SCRIPT))
                    .forEach(last -> scripts.add(part.leadingTo(last, step -> false)));
        });
        return scripts;
    }
}
