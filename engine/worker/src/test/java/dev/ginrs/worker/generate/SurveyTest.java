package dev.ginrs.worker.generate;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import dev.ginrs.worker.calls.TinyProject;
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

/** Checks what test generation learns from the knowledge of inputs that it shares with the behaviour check. */
public class SurveyTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static Api api;

    @BeforeClass
    public static void survey() throws Exception {
        List<String> classes = new ArrayList<>(TinyProject.open(FOLDER.getRoot(),
                "public class Main extends Middle<String> { public void read(java.io.Reader in, Shape shape) { }"
                + " private static class Hidden implements Shape { } }"
                + " class Middle<M> extends Base<List<M>> { } class Base<T> { public void put(T value) { } }"
                + " interface Shape { } class Square implements Shape { }").keySet());
        ClassLoader loader = TinyProject.newLoader();
        api = new Api(Collections.singletonList("p.Main"), classes, loader, new ClassFiles());
        api.addFocus(loader.loadClass("p.Main"));
        api.complete();
    }

    @Test
    public void parametersAreMadeByVisibleSubtypesAndHarmlessJdkClasses() {
        assertEquals(Arrays.asList("java.io.BufferedReader", "java.io.StringReader", "p.Main", "p.Square"),
                api.members.values().stream().filter(member -> member.kind.equals("constructor"))
                        .map(member -> member.owner).sorted().collect(Collectors.toList()));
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
