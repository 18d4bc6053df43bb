package dev.ginrs.worker.behaviour.code;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class ProjectSummaryTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    static class Compares {
        static String made() {
            return "a".trim();
        }

        static boolean result() {
            return made() == made();
        }

        static boolean element(String[] all) {
            return all[0] == all[1];
        }

        static boolean generic(List<Integer> all) {
            Integer first = all.get(0);
            return first == all.get(1);
        }

        static boolean shortCut(String one, String other) {
            return one == other || one.equals(other);
        }

        static boolean objects(Thread one, Thread other) {
            return one == other;
        }
    }

    static class Reflects {
        void run(String name) throws ReflectiveOperationException {
            String.class.getDeclaredMethod("trim");
            getClass().getDeclaredField(name);
        }
    }

    static class Meddles {
        static {
            start();
        }

        static Class<?> start() {
            Locale.setDefault(Locale.getDefault());
            return System.out.getClass();
        }
    }

    static class Sized extends ArrayList<String> {
        static final int[] TABLE = new int[Math.max(1, 2)].clone();

        @Override
        public int size() {
            return TABLE.length;
        }
    }

    @Test
    public void followsComparedValuesToTheirMakers() throws IOException {
        assertEquals(new HashSet<>(Arrays.asList("made", "result", "element", "generic")),
                summary(Compares.class).comparedByIdentity(Compares.class.getName()));
    }

    @Test
    public void saysWhatReflectionLooksFor() throws IOException {
        assertEquals("{'lookups':[{'isMethod':true,'owner':'java.lang.String','name':'trim'},"
                + "{'isMethod':false,'owner':'" + Reflects.class.getName() + "'}],"
                + "'usesLibraries':false,'inspectsClasses':false,'setsDefaults':false}", json(summary(Reflects.class)));
    }

    @Test
    public void followsAnInitialiserThroughItsOwnMethods() throws IOException {
        ProjectSummary summary = summary(Meddles.class, Sized.class);
        assertTrue(summary.initialiserReachesOut(Meddles.class.getName()));
        assertFalse(summary.initialiserReachesOut(Sized.class.getName()));
        assertEquals("{'lookups':[],'usesLibraries':false,'inspectsClasses':true,'setsDefaults':true}", json(summary));
    }

    @Test
    public void listsTheCollectionMethodsThatSubclassesDefine() throws IOException {
        assertEquals(Collections.singletonMap("java.util.ArrayList", Collections.singleton("size")),
                summary(Sized.class).overridden(Collections::singletonList));
    }

    @Test
    public void aClassThatCannotBeReadMayDoAnything() throws IOException {
        Files.write(folder.newFile("Broken.class").toPath(), new byte[] {1});
        assertEquals("{'lookups':[{'isMethod':true},{'isMethod':false}],"
                + "'usesLibraries':false,'inspectsClasses':true,'setsDefaults':true}", json(summary()));
    }

    private ProjectSummary summary(Class<?>... classes) throws IOException {
        Path root = folder.getRoot().toPath();
        for (Class<?> type : classes) {
            try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
                Files.copy(file, root.resolve(type.getSimpleName() + ".class"));
            }
        }
        return ProjectSummary.of(Collections.singletonList(root.toString()));
    }

    private static String json(ProjectSummary summary) {
        return new Gson().toJson(summary).replace('"', '\'');
    }
}
