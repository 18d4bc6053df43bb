package dev.ginrs.worker.generate;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.TinyProject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Checks what test generation learns about a class, and the mutants that it builds into one. */
public class SurveyTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static final String SUMS = " class Sums { static int seen; static void see(int n) { seen = n; }"
            + " static String of(int a, long b, float c, double d) { seen = 0; see(a); a++;"
            + " return seen + \"\" + (a >>> 33) + (a << -1) + (a >> 1) + a / 3 + (b >>> 1) + (b ^ 5) + b % 7 + -b"
            + " + c * 0.1f + -c + (d - 1) + (a < -6) + \"a~b\".replace('~', '-').indexOf(\"-\"); } }";

    private static Api api;

    @BeforeClass
    public static void survey() throws Exception {
        List<String> classes = new ArrayList<>(TinyProject.open(FOLDER.getRoot(),
                "public class Main extends Middle<String> { public void read(java.io.Reader in, Shape shape) { }"
                + " private static class Hidden implements Shape { } }"
                + " class Middle<M> extends Base<List<M>> { } class Base<T> { public void put(T value) { } }"
                + " interface Shape { } class Square implements Shape { }"
                + " class Front { public static void run(String text) { inner(); } static void idle() { }"
                + " private static void inner() { new Main().read(null, null); }"
                + " public static Shape parse(String text) { return new Square(); } }" + SUMS).keySet());
        ClassLoader loader = TinyProject.newLoader();
        api = new Api(Collections.singletonList("p.Main"), classes, loader, new ClassFiles());
        api.addFocus(loader.loadClass("p.Main"));
        api.addCallers();
        api.complete();
    }

    @Test
    public void parametersAreMadeByVisibleSubtypesAndHarmlessJdkClasses() {
        assertEquals(Arrays.asList("java.io.BufferedReader", "java.io.StringReader", "p.Main", "p.Square"),
                api.members.values().stream().filter(member -> member.kind.equals("constructor"))
                        .map(member -> member.owner).sorted().collect(Collectors.toList()));
    }

    @Test
    public void callersAndParsersAreFoundInOtherClasses() {
        assertEquals(Arrays.asList("run true", "parse false"),
                api.members.values().stream().filter(member -> member.owner.equals("p.Front"))
                        .map(member -> member.name + " " + member.caller).collect(Collectors.toList()));
    }

    @Test
    public void mutantsChangeNothingUntilOneIsSwitchedOn() throws Exception {
        DistanceProbes probes = new DistanceProbes();
        byte[] measured = probes.measure(Session.current().classBytes("p.Sums"));
        ClassLoader mutated = Session.current().plainLoader(Collections.singletonMap("p.Sums", measured));
        Mutants.infected = new boolean[probes.goals.all.size()];
        Object original = sums(TinyProject.newLoader());
        assertEquals(original, sums(mutated));
        int killed = 0;
        for (int goal = 0; goal < probes.goals.all.size(); goal++) {
            Mutants.active = probes.goals.all.get(goal).kind.equals("mutant") ? goal : Mutants.NONE;
            killed += original.equals(sums(mutated)) ? 0 : 1;
        }
        Mutants.active = Mutants.NONE;
        // There are 12 operators, a call, a result, two for the condition, and the three literals that move the index.
        assertEquals(19, killed);
    }

    private static Object sums(ClassLoader loader) throws ReflectiveOperationException {
        Class<?> type = loader.loadClass("p.Sums");
        Method of = type.getDeclaredMethod("of", int.class, long.class, float.class, double.class);
        return Access.open(of).invoke(null, -7, -90L, 3f, 2.5);
    }

    @Test
    public void aStubOfAnInterfaceHasThatType() {
        assertEquals("p.Shape", api.members.get("stub p.Shape.<init>[]").result.name);
    }

    @Test
    public void anInheritedParameterHasTheSubclassesTypeArguments() {
        TypeTable.Ty value = api.members.get("instance p.Main.put[java.lang.Object]").parameters.get(1);
        assertEquals("java.util.List", value.name);
        assertEquals("java.lang.String", value.arguments.get(0).name);
        assertFalse(value.open);
    }

    @Test
    public void aValueIsBuiltAgainFromItsDescription() throws Exception {
        List<Object> values = Arrays.asList(true, 'c', (byte) -1, (short) 2, 3, 4L, 0.5f, "text", TimeUnit.DAYS,
                Collections.singletonMap("key", Arrays.asList(1, null)));
        for (Object value : values) {
            assertEquals(value, TestValue.of(value, api.types).build(new Object[0], TinyProject.newLoader()));
        }
    }
}
