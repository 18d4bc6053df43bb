package bench;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Random;
import org.junit.Test;

/** Each test checks a small call, and makes a larger one. */
public class StoreTest {
    private static final int SIZE = 300;

    private final Random random = new Random(1);

    private int[] numbers(int bound) {
        return random.ints(SIZE, -bound / 10, bound).toArray();
    }

    private String[] words() {
        return random.ints(SIZE, 0, 1000).mapToObj(it -> it < 100 ? "" : "item" + it).toArray(String[]::new);
    }

    @Test
    public void total() {
        assertEquals(6, Store.total(new int[] {3, 1, 2}));
        Store.total(numbers(1000));
    }

    @Test
    public void longestName() {
        assertEquals(3, Store.longestName(Arrays.asList("a", "abc")));
        Store.longestName(Arrays.asList(words()));
    }

    @Test
    public void distinctCodes() {
        assertEquals(1, Store.distinctCodes(Arrays.asList("a", "a")));
        Store.distinctCodes(Arrays.asList(words()));
    }

    @Test
    public void receipt() {
        assertEquals("a\n", Store.receipt(Arrays.asList("a")));
        Store.receipt(Arrays.asList(words()));
    }

    @Test
    public void inStock() {
        assertEquals(1, Store.inStock(new int[] {0, 4}));
        Store.inStock(numbers(1000));
    }

    @Test
    public void discounted() {
        assertEquals(90, Store.discounted(new int[] {100})[0]);
        Store.discounted(numbers(1000));
    }

    @Test
    public void checkDigit() {
        assertEquals(9, Store.checkDigit("1"));
        Store.checkDigit(String.join("", words()));
    }

    @Test
    public void hasRefund() {
        assertEquals(true, Store.hasRefund(new int[] {1, -1}));
        Store.hasRefund(numbers(1000));
    }

    @Test
    public void firstBlank() {
        assertEquals(1, Store.firstBlank(new String[] {"a", "", ""}));
        Store.firstBlank(words());
    }

    @Test
    public void isAscending() {
        assertEquals(false, Store.isAscending(new int[] {2, 1, 3}));
        Store.isAscending(numbers(1000));
    }

    @Test
    public void repeatedOrders() {
        assertEquals(1, Store.repeatedOrders(new int[] {1, 2, 1}));
        Store.repeatedOrders(numbers(10));
    }

    @Test
    public void primesUpTo() {
        assertEquals(4, Store.primesUpTo(10));
        Store.primesUpTo(SIZE);
    }

    @Test
    public void indent() {
        assertEquals(2, Store.indent("  a b"));
        Store.indent("  " + String.join(" ", words()));
    }

    @Test
    public void ranked() {
        assertEquals(Arrays.asList(1, 2), Store.ranked(new int[] {2, 1}));
        Store.ranked(numbers(1000));
    }

    @Test
    public void joined() {
        assertEquals("a,b,", Store.joined(new String[] {"a", "b"}));
        Store.joined(words());
    }

    @Test
    public void shares() {
        assertEquals(250, Store.shares(new int[] {1, 3})[0]);
        Store.shares(numbers(1000));
    }

    @Test
    public void countsByDigit() {
        assertEquals(4, Store.countsByDigit(new int[] {1, 11})[1]);
        Store.countsByDigit(numbers(1000));
    }

    @Test
    public void commonest() {
        assertEquals(2, Store.commonest(new int[] {5, 6, 5}));
        Store.commonest(numbers(1000));
    }

    @Test
    public void matches() {
        assertEquals(1, Store.matches(new String[] {"ab", "c"}, "xy"));
        Store.matches(words(), "receipt");
    }

    @Test
    public void rowTotals() {
        assertEquals(3, Store.rowTotals(new int[][] {{1, 2}})[0]);
        Store.rowTotals(new int[][] {numbers(9), numbers(99)});
    }
}
