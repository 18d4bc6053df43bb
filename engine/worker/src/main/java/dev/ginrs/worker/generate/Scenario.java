package dev.ginrs.worker.generate;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.CallHooks;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.testing.TestId;
import dev.ginrs.worker.testing.TestRun;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/** Example code, from which the concrete types and the values of arguments are learnt. */
final class Scenario {
    private static final int MOST_EXAMPLES = 40;
    private static final int MOST_LOOKS = 2000;

    transient volatile String failure;
    private List<TestId> tests;
    /** This is a class and a method, in the place of tests. */
    private List<String> method;
    private transient volatile boolean over;

    /** An example is one call. Where an argument is opaque, at least its class is known. */
    static final class Example {
        int member;
        final List<TestValue> values = new ArrayList<>();
        final List<String> classes = new ArrayList<>();
    }

    /** Where the run must repeat, calls that follow a look at a clock or at chance teach nothing. */
    List<Example> watch(Api api, ClassLoader original, long millis, boolean repeatable)
            throws InterruptedException, ClassNotFoundException {
        List<Example> examples = new ArrayList<>();
        if (tests.isEmpty() && method == null) {
            return examples;
        }
        Session session = Session.current();
        Map<String, byte[]> overlay = new HashMap<>();
        List<ApiMember> members = new ArrayList<>(api.members.values());
        for (int index = 0; index < members.size(); index++) {
            ApiMember member = members.get(index);
            if ((member.focus || member.caller) && !member.signature.isEmpty()) {
                Watcher watcher = new Watcher(index, member.kind.equals("instance"), api.types, examples);
                CallHooks.attach(overlay, reference(member, original), watcher);
            }
        }
        ClassLoader loader = !repeatable ? session.plainLoader(overlay) : session.loader(name -> Optional
                .ofNullable(overlay.getOrDefault(name, session.classBytes(name))).map(DistanceProbes::watch)
                .orElse(null));
        Thread thread = new Thread(() -> play(loader, repeatable), "main");
        thread.start();
        thread.join(millis);
        synchronized (this) {
            over = true;
        }
        for (Example example : examples) {
            for (String name : example.classes) {
                api.want(Classes.named(name, original), 1);
            }
        }
        return examples;
    }

    private static MethodRef reference(ApiMember member, ClassLoader loader) throws ClassNotFoundException {
        try {
            Object found = member.find(loader);
            return new MethodRef(member.declarer, member.name, found instanceof Method
                    ? Type.getMethodDescriptor((Method) found) : Type.getConstructorDescriptor((Constructor<?>) found));
        } catch (ReflectiveOperationException gone) {
            throw new ClassNotFoundException(member.key(), gone);
        }
    }

    private void play(ClassLoader loader, boolean singly) {
        if (method == null) {
            for (int from = 0, step = singly ? 1 : tests.size(); from < tests.size(); from += step) {
                Distances.varies = false;
                TestRun.withoutLimits(loader, tests.subList(from, from + step));
            }
            return;
        }
        try {
            Class<?> type = Class.forName(method.get(0), true, loader);
            Method entry = Stream.of(type.getDeclaredMethods()).filter(each -> each.getName().equals(method.get(1)))
                    .filter(each -> each.getParameterCount() == 0
                            || Arrays.equals(each.getParameterTypes(), new Class<?>[] {String[].class}))
                    .findAny().orElseThrow(() -> new NoSuchMethodException(String.join(".", method) + "()"));
            Object receiver = Classes.isStatic(entry) ? null : Access.open(type.getDeclaredConstructor()).newInstance();
            Access.open(entry).invoke(receiver,
                    entry.getParameterCount() == 0 ? new Object[0] : new Object[] {new String[0]});
        } catch (ReflectiveOperationException | LinkageError problem) {
            failure = String.valueOf(problem instanceof InvocationTargetException ? problem.getCause() : problem);
        }
    }

    private final class Watcher implements CallHooks.Observer {
        private final int member;
        private final boolean hasReceiver;
        private final TypeTable types;
        private final List<Example> examples;
        private final Set<List<?>> seen = new HashSet<>();
        private int looks;

        Watcher(int member, boolean hasReceiver, TypeTable types, List<Example> examples) {
            this.member = member;
            this.hasReceiver = hasReceiver;
            this.types = types;
            this.examples = examples;
        }

        @Override
        public boolean wantsValues() {
            return true;
        }

        @Override
        public void enter(Object[] inputs) {
            synchronized (Scenario.this) {
                if (over || Distances.varies || seen.size() >= MOST_EXAMPLES || looks++ > MOST_LOOKS) {
                    return;
                }
                Example example = new Example();
                example.member = member;
                for (Object input : Arrays.asList(inputs).subList(hasReceiver ? 0 : 1, inputs.length)) {
                    example.values.add(TestValue.of(input, types));
                    example.classes.add(types.note(types.visible(input == null ? null : input.getClass())));
                }
                if (seen.add(Arrays.asList(example.values, example.classes))) {
                    examples.add(example);
                }
            }
        }

        @Override
        public void exit(Object value, Throwable thrown) {
        }
    }
}
