package p;

import java.io.Closeable;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.logging.Logger;

public class Shop {
    private static final Logger LOG = Logger.getLogger("shop");
    private static final Map<String, Integer> RATES = new HashMap<>();
    private static int tickets;

    private final List<String> items = new ArrayList<>();
    private final Map<String, Integer> prices = new HashMap<>();
    private volatile int visits;
    private int discount;
    private int sold;

    public enum Size { SMALL, MEDIUM, LARGE, HUGE }

    public Shop(int discount) {
        if (discount > 100) throw new IllegalArgumentException("over 100");
        this.discount = discount;
    }

    public static int share(int total, int people) {
        if (total < 0) throw new IllegalArgumentException("negative total");
        return total / people;
    }

    public void add(String item) { items.add(item); }

    public List<String> items() { return new ArrayList<>(items); }

    public static int median(int[] values) {
        int[] copy = values.clone();
        Arrays.sort(copy);
        return copy[copy.length / 2];
    }

    public static boolean isYes(String answer) {
        answer = answer.trim();
        answer = answer.toLowerCase(Locale.ROOT);
        return answer.equals("yes");
    }

    public int price(String item) { return prices.computeIfAbsent(item, key -> key.length() * (100 - discount)); }

    public void setDiscount(int percent) {
        discount = percent;
        prices.clear();
    }

    public static int rate(String name) { return RATES.computeIfAbsent(name, String::length); }

    public static void reload() { RATES.clear(); }

    public static String sound(String word) {
        word = word.replaceAll("^tr[ou]{2}gh\\d", "trof");
        word = word.replace('c', 'k');
        return word;
    }

    public static String mend(String word) {
        word = word.replaceAll("(?<=zq{3}x)(?=(.)\\1{7}k)", "-");
        word = word.replaceAll("(?<=a)(?<=b)c", "+");
        return word.concat(".");
    }

    public static int logged(int amount) {
        LOG.fine("amount " + amount);
        return amount + 1;
    }

    public static int printed(int amount) {
        System.out.println("paid");
        return amount + 2;
    }

    public int sell() {
        synchronized (items) { sold++; }
        return sold;
    }

    public synchronized int refund() { return --sold; }

    public int visit() {
        int seen = visits;
        return discount;
    }

    public static int first(String text) throws IOException {
        StringReader reader = new StringReader(text);
        int first = reader.read();
        reader.close();
        return first;
    }

    public static int secret(String password) {
        char[] letters = password.toCharArray();
        int hash = Arrays.hashCode(letters);
        Arrays.fill(letters, ' ');
        return hash;
    }

    public static long cap(long amount) {
        if (amount * 3 + 7 == 370370374) return -1;
        if (amount > 1000000) return 1000000;
        return amount >= 5000 ? amount - 1 : amount;
    }

    public static int coupon(String code) {
        if (code.hashCode() * 31L + code.length() == 56412398712L) return 0;
        return code.length();
    }

    public static String clean(String name) {
        name = tidy(name);
        return name.trim();
    }

    private static String tidy(String name) {
        if (name.hashCode() == 1234567891) return "?";
        return name.trim();
    }

    public static int total(List<Integer> amounts) {
        int unused = 0;
        for (int amount : amounts) unused += amount * amount;
        int total = 0;
        for (int amount : amounts) total += amount;
        return total;
    }

    public static List<String> sorted(List<String> names) {
        List<String> copy = new ArrayList<>(names);
        Collections.sort(copy);
        int count = copy.size();
        Collections.sort(copy); // again
        return copy.subList(0, count / 2);
    }

    public static double scale(double[] values, double factor) {
        double sum = 0;
        for (double value : values) sum += value * Math.sqrt(factor);
        return sum;
    }

    public static int spaces(String text) {
        return text.length() - text.replace(" ", "").length();
    }

    public static int ticket(int step) {
        int wasted = step * step;
        tickets += step;
        return tickets;
    }

    public static long lucky(int bound) {
        int spare = bound * bound;
        return bound == 1 ? 0 : new Random().nextInt(2);
    }

    public static List<Size> sizes(int count) {
        int idle = count * count;
        Set<Size> all = new HashSet<>(Arrays.asList(Size.values()));
        return count == 1 ? null : new ArrayList<>(all);
    }

    public static int digits(int number) {
        int digits = 0;
        while (number != 0) { number /= 10; digits++; }
        return digits;
    }

    public static int padded(int width) {
        int square = width * width;
        int turns = 0;
        for (int i = 0; i != width; i++) turns++;
        return new byte[width].length + turns;
    }

    public static int bits(int exponent) {
        int twice = exponent * 2;
        return exponent > 9999999 ? BigInteger.valueOf(7).pow(9999999).pow(30).signum() : exponent;
    }

    public static int half(int even) { return halve(even * 2); }

    private static int halve(int even) { return even / 2; }

    public static boolean isCode(String text) { return text.matches("[A-Z]{2}-\\d+"); }

    public static String name(Thread thread) { return thread.getName().replaceAll("-", " "); }

    public static String shout(String text) { return text.toUpperCase(Locale.ROOT); }

    public static int notifyAll(List<Closeable> listeners) throws IOException {
        int count = 0;
        for (Closeable listener : new ArrayList<>(listeners)) { listener.close(); count++; }
        return count;
    }

    public static int audit(int amount) {
        if (amount < 0) return 0;
        LOG.info("audit");
        return 0;
    }
}
