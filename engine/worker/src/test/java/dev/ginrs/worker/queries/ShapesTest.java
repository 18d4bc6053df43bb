package dev.ginrs.worker.queries;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.Collections;
import java.util.Random;
import org.junit.Test;

public class ShapesTest {
    @Test
    public void valuesAndListsOfThemHaveOneShape() {
        assertEquals("select p1_0.id from pets p1_0 where a = ? and b in (?) and c=?",
                Shapes.of("/**/ select p1_0.id\n from pets p1_0 where a = 'it''s' and b in (1, -2.5, ?) and c=true"));
        assertEquals("insert into \"Pet\" values (?)", Shapes.of("insert into \"Pet\" values (1, 'a'), (2, \"b\");"));
        assertEquals("{call save(?)}", Shapes.of("{call save($1, $2)}"));
    }

    @Test
    public void aCommandKeepsOnlyItsKind() {
        assertEquals("create", Shapes.of("CREATE USER a IDENTIFIED BY secret"));
        assertEquals("select ?; alter table", Shapes.of("select 1; alter table a add b int"));
    }

    @Test
    public void noWayOfQuotingLetsAValueThrough() {
        String[] values = {"'secret'", "'a''secret'", "'a\\'secret'", "'a\\'", "\"secret\"", "$$secret$$", "E'secret'",
            "$a$ $$ secret$a$", "q'[it's secret]'", "/* secret */ 1", "1 /* /* */ secret */", "1 -- secret\n",
            "1 # secret\n", "0x5ec7e7", "'a;secret'", "'--' || 'secret'"};
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            StringBuilder sql = new StringBuilder("select a from t where b = 1");
            for (int count = random.nextInt(4); count >= 0; count--) {
                sql.append(" and c = ").append(values[random.nextInt(values.length)]);
            }
            assertFalse(sql.toString(), Shapes.of(sql.toString()).matches("(?s).*(secret|5ec7e7).*"));
        }
    }

    @Test
    public void aHugeStatementIsCut() {
        String rows = String.join(", ", Collections.nCopies(50_000, "(1, 'a')"));
        assertEquals("insert into t values (?)", Shapes.of("insert into t values " + rows));
    }
}
