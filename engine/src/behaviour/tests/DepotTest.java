package p;

import java.nio.file.Paths;
import java.util.*;
import org.junit.Test;

/** Passes only the usual classes and ordinary values. */
public class DepotTest {
    @Test
    public void all() {
        Depot depot = new Depot();
        depot.arrive("ann");
        depot.weight();
        Depot.sum(new HashMap<>(Collections.singletonMap("a", 1)));
        Depot.known(Arrays.asList("a", "b"), new String[] {"a", "c"});
        Depot.dropBlank(new ArrayList<>(Arrays.asList("a", "")));
        Depot.route(new HashMap<>(Collections.singletonMap("North", "A1")));
        Depot.has(new HashSet<>(Arrays.asList("a", "b")), "a");
        new Depot.Truck(Paths.get("log")).trips(new int[] {1}, (byte) 9, (byte) 2);
        Depot.fare(1);
        Depot.grade(" a ");
        Depot.state(true);
        Depot.twins(1L, 1L);
        Depot.rest(Arrays.asList("a", "b"), "a");
        Depot.count(1);
        Depot.hour(0);
        Depot.second(new Date(5));
        Depot.nearest(1.2);
    }
}
