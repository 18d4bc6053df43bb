package dev.ginrs.worker.profile;

import static org.junit.Assert.assertEquals;

import dev.ginrs.worker.MethodRef;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.junit.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Checks that anonymous classes are named by their place, and that those names lead back to javac's. */
public class LocalNamesTest {
    private static final String SHOP = "dev/ginrs/worker/profile/LocalNamesTest$Shop";

    static final class Shop {
        static final Object FIELD = new Object() { };

        Cloneable copy() {
            return new Cloneable() { };
        }
    }

    @Test
    public void namesLeadBothWays() throws IOException {
        Map<String, ClassNode> classes = new TreeMap<>();
        for (String name : new String[] {SHOP, SHOP + "$1", SHOP + "$2"}) {
            classes.put(name, new ClassNode());
            new ClassReader(getClass().getResourceAsStream("/" + name + ".class")).accept(classes.get(name), 0);
        }
        LocalNames names = new LocalNames(classes);
        assertEquals(SHOP + "$FIELD", names.map(SHOP + "$1"));
        assertEquals(SHOP + "$copy$Cloneable", names.map(SHOP + "$2"));
        assertEquals(SHOP, names.original(SHOP));

        MethodNode method = new MethodNode(0, "m", "(L" + SHOP + "$FIELD;Ljava/lang/String;)V", null, null);
        MethodRef reference = names.reference(SHOP + "$copy$Cloneable", method);
        assertEquals(SHOP.replace('/', '.') + "$2", reference.owner);
        assertEquals("(L" + SHOP + "$1;Ljava/lang/String;)V", reference.descriptor);
    }
}
