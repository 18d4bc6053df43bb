package p;

import org.junit.Test;

public class KindsTest {
    @Test public void constants() { for (Kinds.Op op : Kinds.Op.values()) op.of(500); }
    @Test public void field() { Kinds.FIELD.of(500); }
    @Test public void local() { Kinds.local().of(500); }
    @Test public void anonymous() { for (Kinds.Cost cost : Kinds.anonymous()) cost.of(500); }
    @Test public void thrifty() { Kinds.thrifty(500); }
    @Test public void wasteful() { Kinds.wasteful(500); }
}
