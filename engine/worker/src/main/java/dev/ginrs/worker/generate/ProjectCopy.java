package dev.ginrs.worker.generate;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Meters;
import dev.ginrs.worker.inputs.StubWriter;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Guard;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** One copy of the project's classes and statics, in which tests run. */
final class ProjectCopy {
    private static final long BYTES = 24 << 20;
    private static final List<Class<?>> IMPLICIT = Arrays.asList(NullPointerException.class, ArithmeticException.class,
            ArrayIndexOutOfBoundsException.class, NegativeArraySizeException.class, ArrayStoreException.class);

    private final Load load = Load.current();
    private final Map<String, byte[]> overlay = new ConcurrentHashMap<>();
    private final ClassLoader loader;
    private final Map<Integer, AccessibleObject> found = new HashMap<>();
    private final Set<String> initialised = new HashSet<>();
    private final List<String> first = new ArrayList<>();

    /** A statement is a call, with a value for each parameter of its member. */
    static final class Statement {
        int member;
        List<TestValue> arguments;
    }

    /** This says what one statement did. */
    static final class Observation {
        TestValue result;
        /** These are the arrays and collections among the arguments that it changed, by position. */
        final Map<Integer, TestValue> changed = new TreeMap<>();
        String thrown;
        /** A message is kept only if the project itself made the exception, since the JDK's wording varies. */
        String message;
        /** It follows a look at a clock, at chance or at the surroundings. */
        boolean varies;
    }

    static final class Outcome {
        /** This says how many statements ran, with one that threw, and without one that must not be in a test. */
        int length;
        boolean threw;
        /** These are goals, each with its least distance and the statement that got there. */
        final List<Object[]> reached = new ArrayList<>();
        final List<Observation> seen = new ArrayList<>();
    }

    ProjectCopy(Map<String, byte[]> variant) {
        variant.forEach((name, bytes) -> overlay.put(name, DistanceProbes.watch(bytes)));
        loader = Session.current().loader(name -> overlay.containsKey(name) ? overlay.get(name) : load.bytes(name));
    }

    /**
     * Takes the classes that an earlier copy initialised, and begins with them in another order. Where initialisers
     * need each other, the result hangs on which class is first used, and in the build that is up to any test.
     */
    void initialiseUnlike(ProjectCopy earlier, int number) {
        Access.classesOf(earlier.loader).stream().filter(Access::isInitialised).map(Class::getName).forEach(first::add);
        if (number % 2 == 0) {
            Collections.reverse(first);
        } else {
            Collections.shuffle(first, new Random(number));
        }
    }

    Outcome run(List<Statement> test, boolean observes) {
        begin();
        Outcome outcome = new Outcome();
        Object[] variables = new Object[test.size()];
        Map<Integer, Object[]> reached = new TreeMap<>();
        SharedObjects shared = new SharedObjects();
        List<Observation> ran = new ArrayList<>();
        Map<Integer, Double> distances = new TreeMap<>();
        for (boolean threw = false; ran.size() < test.size() && !threw;) {
            Observation seen = step(test.get(ran.size()), ran.size(), variables, shared, observes);
            Map<Integer, Double> taken = Distances.take();
            if (seen == null) {
                break;
            }
            if (!(seen.varies && load.repeatable)) {
                taken.forEach((goal, distance) -> distances.merge(goal, distance, Math::min));
            }
            ran.add(seen);
            threw = seen.thrown != null;
            // A test may end only where the statics are as it found them.
            if (!StaticWrites.areChanged()) {
                distances.forEach((goal, distance) -> reached.merge(goal, new Object[] {goal, distance, ran.size() - 1},
                        (known, next) -> distance < (Double) known[1] ? next : known));
                distances.clear();
                outcome.length = ran.size();
                outcome.threw = threw;
            }
        }
        StaticWrites.restore();
        outcome.seen.addAll(ran.subList(0, observes ? outcome.length : 0));
        outcome.reached.addAll(reached.values());
        return outcome;
    }

    /** Runs a test only to see what it does, as far as it can. It reaches no goal. */
    List<Observation> replay(List<Statement> test) {
        BitSet open = Distances.open;
        Distances.open = new BitSet();
        begin();
        Object[] variables = new Object[test.size()];
        List<Observation> ran = new ArrayList<>();
        for (Statement statement : test) {
            Observation seen = step(statement, ran.size(), variables, SharedObjects.UNWATCHED, true);
            if (seen != null) {
                ran.add(seen);
            }
            if (seen == null || seen.thrown != null) {
                break;
            }
        }
        StaticWrites.restore();
        Distances.open = open;
        return ran;
    }

    private void begin() {
        Thread.currentThread().setContextClassLoader(loader);
        first.forEach(this::initialise);
        initialise(load.className());
        Distances.varies = false;
        Distances.slept = 0;
    }

    /** An initialiser runs under whichever test is first, so no test gets the credit or the bill. */
    private void initialise(String name) {
        if (initialised.add(name)) {
            StepLimits.beginStatement();
            StepLimits.beginInitialiser();
            try {
                Class.forName(name, true, loader);
            } catch (ClassNotFoundException | Error broken) {
                // Every use of it fails in turn.
            }
            Distances.take();
        }
    }

    /** Returns null if the statement cannot run, or must not be in a test. */
    private Observation step(Statement statement, int position, Object[] variables, SharedObjects shared,
            boolean observes) {
        ApiMember member = load.members.get(statement.member);
        initialise(member.declarer);
        Observation seen = new Observation();
        Object[] arguments = new Object[statement.arguments.size()];
        long threads = Meters.THREADS.getTotalStartedThreadCount();
        long bytes = Meters.allocatedBytes();
        Distances.hasEffects = false;
        Effects.takeResources();
        StepLimits.beginStatement();
        boolean isSound = true;
        try {
            for (int index = 0; index < arguments.length; index++) {
                arguments[index] = statement.arguments.get(index).build(variables, loader);
            }
            if (!shared.allow(statement.member, member, arguments)) {
                return null;
            }
            StaticWrites.beginCall(loader);
            variables[position] = invoke(statement.member, arguments);
            if (member.result != null && member.result.open) {
                // The test will cast it.
                Classes.named(member.result.name, loader).cast(variables[position]);
            }
            shared.note(statement.member, member, variables, position);
            int goal = load.firstShapeGoal + Load.SHAPES * statement.member;
            Distances.reach(goal + (isEmpty(variables[position]) ? 0 : 1), 0);
            if (observes) {
                observe(seen, statement, arguments, variables, position);
            }
        } catch (InvocationTargetException wrapped) {
            isSound = describe(wrapped.getCause(), seen);
        } catch (ReflectiveOperationException | RuntimeException | Error unfit) {
            isSound = false;
        }
        seen.varies = Distances.varies;
        boolean hasEffects = Effects.takeExternal() != null | Effects.takeExit() | Effects.takeWrite()
                | Thread.interrupted() || Distances.hasEffects
                || Meters.THREADS.getTotalStartedThreadCount() != threads;
        boolean isModest = !Guard.tripped() && Meters.allocatedBytes() - bytes < BYTES;
        boolean isSafe = isSound && !shared.wereChanged(statement.member) && !hasEffects && isModest;
        return isSafe && !ClassPathResources.takeUnsteady() ? seen : null;
    }

    private Object invoke(int index, Object[] arguments) throws ReflectiveOperationException {
        ApiMember member = load.members.get(index);
        if (!found.containsKey(index)) {
            found.put(index, member.kind.equals("stub") ? stub(member, index) : member.find(loader));
        }
        AccessibleObject target = found.get(index);
        int count = member.signature.size();
        switch (member.kind) {
            case "field":
                return ((Field) target).get(null);
            case "static":
                return ((Method) target).invoke(null, arguments);
            case "instance":
                return member.readsField ? ((Field) target).get(arguments[0])
                        : ((Method) target).invoke(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
            case "stub":
                Object[] packed = Arrays.copyOf(arguments, count + 1);
                packed[count] = Arrays.copyOfRange(arguments, count, arguments.length);
                return ((Constructor<?>) target).newInstance(packed);
            default:
                return ((Constructor<?>) target).newInstance(arguments);
        }
    }

    private Constructor<?> stub(ApiMember member, int index) throws ReflectiveOperationException {
        String name = load.className() + "GinStub" + index;
        Class<?> type = Classes.named(member.owner, loader);
        Constructor<?> parent = (Constructor<?>) member.find(loader);
        overlay.put(name, StubWriter.write(name, type, parent, Stubs.abstractMethods(type)));
        return Class.forName(name, true, loader).getConstructors()[0];
    }

    private void observe(Observation seen, Statement statement, Object[] arguments, Object[] variables, int position) {
        Object result = variables[position];
        seen.result = TestValue.of(result, load.types);
        boolean isOpaque = seen.result.kind.equals("opaque");
        for (int earlier = position - 1; earlier >= 0 && isOpaque; earlier--) {
            seen.result = variables[earlier] == result ? TestValue.variable(earlier) : seen.result;
        }
        for (int index = 0; index < arguments.length; index++) {
            TestValue before = statement.arguments.get(index);
            if (before.kind.equals("group")) {
                TestValue after = TestValue.of(arguments[index], load.types);
                if (after.kind.equals("group") && !after.equals(rebuilt(before, variables))) {
                    seen.changed.put(index, after);
                }
            }
        }
    }

    private TestValue rebuilt(TestValue value, Object[] variables) {
        try {
            return TestValue.of(value.build(variables, loader), load.types);
        } catch (ReflectiveOperationException builtBefore) {
            throw new IllegalStateException(builtBefore);
        }
    }

    /**
     * Returns false for what no test should expect: errors, which depend on the JVM's flags, failed casts, which raw
     * types cause, and missing files.
     */
    private boolean describe(Throwable thrown, Observation seen) {
        seen.thrown = load.types.visible(thrown.getClass()).getCanonicalName();
        StackTraceElement[] frames = thrown.getStackTrace();
        if (frames.length > 0 && Session.current().classes().isMain(frames[0].getClassName())
                && !IMPLICIT.contains(thrown.getClass()) && thrown.getCause() == null) {
            seen.message = Optional.ofNullable(thrown.getMessage()).filter(TestValue::isPortable).orElse(null);
        }
        return thrown instanceof Exception && !(thrown instanceof ClassCastException)
                && !(thrown instanceof java.io.FileNotFoundException);
    }

    private static boolean isEmpty(Object value) {
        return value == null || Boolean.FALSE.equals(value) || "".equals(value)
                || value instanceof Number && value.getClass().getClassLoader() == null
                        && ((Number) value).doubleValue() == 0
                || value.getClass().isArray() && Array.getLength(value) == 0;
    }
}
