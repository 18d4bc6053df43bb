package dev.ginrs.worker.calls;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Checks that objects come back from a snapshot with their values, aliasing and constants. */
public class SnapshotTest {
    private static final ClassLoader LOADER = SnapshotTest.class.getClassLoader();
    private static final Link CONSTANT = new Link();

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private static final class Link {
        int number;
        Object next;
    }

    private static Snapshot take(Object... roots) throws Unrecordable {
        return new Snapshotter(LOADER).take(roots);
    }

    private Object[] throughFile(Object... roots) throws Exception {
        Call call = new Call(take(roots), "test", false, 0);
        Path file = Files.write(folder.newFile().toPath(), Call.encode(Collections.singletonList(call)));
        return new Rebuilder(LOADER).rebuild(Call.read(file.toString()).get(0).inputs);
    }

    @Test
    public void cyclesAndAliasesSurvive() throws Exception {
        Link link = new Link();
        link.number = 7;
        link.next = link;
        Object[] copy = throughFile(link, link, null);
        assertNotSame(link, copy[0]);
        assertEquals(7, ((Link) copy[0]).number);
        assertSame(copy[0], ((Link) copy[0]).next);
        assertSame(copy[0], copy[1]);
        assertNull(copy[2]);
    }

    @Test
    public void constantsAndLiteralsKeepTheirIdentity() throws Exception {
        Object[] copy = throughFile(CONSTANT, TimeUnit.DAYS, "literal", new String("literal"), int.class);
        assertSame(CONSTANT, copy[0]);
        assertSame(TimeUnit.DAYS, copy[1]);
        assertSame("literal", copy[2]);
        assertNotSame("literal", copy[3]);
        assertSame(int.class, copy[4]);
    }

    @Test
    public void aTableFindsKeysThatHashByIdentity() throws Exception {
        Map<Link, Integer> table = new HashMap<>();
        Link[] keys = new Link[20];
        Arrays.setAll(keys, i -> new Link());
        IntStream.range(0, keys.length).forEach(i -> table.put(keys[i], i));
        Object[] copy = throughFile(table, keys);
        for (int i = 0; i < keys.length; i++) {
            assertEquals(i, ((Map<?, ?>) copy[0]).get(((Link[]) copy[1])[i]));
        }
    }

    @Test
    public void aLambdaKeepsWhatItCaptured() throws Exception {
        int[] captured = {41};
        IntSupplier next = () -> captured[0] + 1;
        assertEquals(42, ((IntSupplier) throughFile(next)[0]).getAsInt());
    }

    @Test
    public void aSnapshotIsUnchangedByLaterWrites() throws Exception {
        int[] numbers = {1, 2};
        Snapshot before = take((Object) numbers);
        assertEquals(before, take((Object) new int[] {1, 2}));
        numbers[1] = 3;
        assertNotEquals(before, take((Object) numbers));
    }

    @Test
    public void aResourceIsRefusedWithItsKind() {
        Link link = new Link();
        link.next = Thread.currentThread();
        assertEquals("it holds a thread (java.lang.Thread)",
                assertThrows(Unrecordable.class, () -> take(link)).getMessage());
    }

    @Test
    public void aDigestHeedsTheOrderOfListsButNotOfSets() {
        assertNotEquals(Digest.of(new ArrayList<>(Arrays.asList(1, 2))),
                Digest.of(new ArrayList<>(Arrays.asList(2, 1))));
        assertEquals(Digest.of(new LinkedHashSet<>(Arrays.asList(1, 2))),
                Digest.of(new LinkedHashSet<>(Arrays.asList(2, 1))));
    }
}
