package p;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Methods whose careless edits show only on other threads, classes, settings or callers. */
public class Depot {
    // Constants go here.
    private final List<String> drivers = Collections.synchronizedList(new ArrayList<>());
    private final List<String> crates = new ArrayList<>();
    private final Map<String, Integer> stock;
    private final StringBuilder scratch = new StringBuilder();

    public Depot() { this(new java.util.concurrent.ConcurrentHashMap<>()); }

    private Depot(Map<String, Integer> stock) { this.stock = stock; }

    public void arrive(String name) { drivers.add(name); crates.add(name); }

    public int letters() {
        int sum = 0;
        for (String driver : new ArrayList<>(drivers)) sum += driver.length();
        return sum;
    }

    public int weight() {
        int sum = 0;
        for (String crate : new ArrayList<>(crates)) sum += crate.length();
        return sum;
    }

    public Integer held(String item) { return stock.containsKey(item) ? stock.get(item) : null; }

    public String tag(int number) { return new StringBuilder().append(number).toString(); }

    public static int longest(List<String> names) {
        int most = 0;
        for (String name : new ArrayList<>(names)) most = Math.max(most, name.length());
        return most;
    }

    public static void claim(Map<String, String> owners, String bay) { owners.putIfAbsent(bay, "us"); }

    public static int sum(Map<String, Integer> loads) {
        int all = 0;
        for (String bay : loads.keySet()) all += loads.get(bay);
        return all;
    }

    public static int known(List<String> stocked, String[] wanted) {
        int found = 0;
        for (String item : wanted) if (stocked.contains(item)) found++;
        return found;
    }

    public static List<String> years(List<Long> times) {
        Stream<Long> all = times.size() > 90000 ? times.parallelStream() : times.stream();
        return all.map(time -> new SimpleDateFormat("yyyy").format(time)).collect(Collectors.toList());
    }

    public static List<String> months(List<Long> times) {
        return times.stream().map(time -> new SimpleDateFormat("MM").format(time)).collect(Collectors.toList());
    }

    public static void dropBlank(List<String> notes) {
        for (Iterator<String> it = notes.iterator(); it.hasNext();) if ("".equals(it.next())) it.remove();
    }

    public static String route(Map<String, String> routes) {
        return routes.containsKey("North") ? routes.get("North") : "none";
    }

    public static boolean has(Set<String> bays, String bay) { return bay != null && bays.contains(bay); }

    public static class Routes extends HashMap<String, String> {
        @Override public String put(String key, String value) { return super.put(fold(key), value); }
        @Override public String get(Object key) { return super.get(fold(key)); }
        @Override public boolean containsKey(Object key) { return super.containsKey(fold(key)); }
        private static String fold(Object key) { return String.valueOf(key).toUpperCase(Locale.ROOT); }
    }

    public static class Truck {
        private final Path log;

        public Truck(Path log) { this.log = log; }

        public int trips(int[] orders, byte load, byte room) {
            int trips = 0;
            for (int order : orders) if (room > 0) trips += order * runs(load, room);
            return trips;
        }

        private static int runs(int load, int room) {
            int runs = 0;
            for (long left = load; left > 0; left -= room) runs++;
            return runs;
        }
    }

    public static class Tolls {
        private static int toll = 3;

        public static int toll() { return toll; }

        public static void setToll(int value) { toll = value; }
    }

    public static int fare(int miles) { return miles + Tolls.toll(); }

    public static String upper() { return "title".toUpperCase(); }

    public static class Base {
        static final String HOME = System.getProperty("home") == null ? "" : Yard.squeeze(System.getProperty("home"));
    }

    public static class Yard extends Base {
        // The yard's constants go here.
        static final String NONE = "".trim();

        public static String squeeze(String text) { return text.replaceAll(" +", ""); }
    }

    public static String strip(String text) { return text.replaceAll("-+", ""); }

    public Object fire(String event) throws ReflectiveOperationException {
        Method handler = getClass().getDeclaredMethod("after" + event);
        return handler.invoke(this);
    }

    private int afterLunch() { return 1; }

    private int spare() { return 2; }

    public static void enrol(List<Object> registry) {
        registry.add(new Function<String, Integer>() { public Integer apply(String text) { return 1; } });
    }

    public static void order(List<String> names) {
        names.sort(new Comparator<String>() { public int compare(String a, String b) { return 0; } });
    }

    public static String grade(String text) { return text.trim().intern(); }

    public static int width(String text) { return text.intern().length(); }

    public static String state(boolean open) { return open ? "open" : "shut"; }

    public static boolean isOpen(boolean open) { return state(open) == "open"; }

    public static boolean twins(Long one, Long other) { return one != null && one.equals(other); }

    public static List<String> rest(List<String> items, String gone) {
        Set<String> all = new HashSet<>(items);
        all.remove(gone);
        return new ArrayList<>(all);
    }

    public static boolean fits(byte[] lock, byte[] key) {
        if (lock.length != key.length) return false;
        int gap = 0;
        for (int i = 0; i < lock.length; i++) { gap |= lock[i] ^ key[i]; }
        return gap == 0;
    }

    public static boolean opens(byte[] lock, byte[] key) { return fits(lock, key); }

    public static boolean seals(byte[] lock, byte[] key) { return MessageDigest.isEqual(lock, key); }

    public static boolean dented(byte[] sides) {
        boolean dent = false;
        for (byte side : sides) { if (side < 0) { dent = true; } }
        return dent;
    }

    public static boolean isBlank(byte[] key) {
        int bits = 0;
        for (byte part : key) { bits |= part; }
        return bits == 0;
    }

    public static boolean agrees(List<Integer> pin, List<Integer> guess) {
        boolean all = true;
        for (int i = 0; i < pin.size(); i++) { all &= Objects.equals(pin.get(i), guess.get(i)); }
        return all;
    }

    public static long second(Date date) { return Instant.ofEpochMilli(date.getTime()).getEpochSecond(); }

    public static void note(StringBuffer log, String item) { log.append(item + ";"); }

    public static int tally(Map<String, Integer> counts, String[] names) {
        int total = 0;
        for (String name : names) { Integer found = counts.get(name); if (found != null) total += found; }
        return total;
    }

    static class Gate {
        static final List<String> OPENED = new ArrayList<>();
        private final List<Gate> followers = new ArrayList<>();
        private final Object latch = new Object();
        private final java.util.concurrent.atomic.AtomicInteger ins = new java.util.concurrent.atomic.AtomicInteger();
        private final java.util.concurrent.atomic.AtomicInteger outs = new java.util.concurrent.atomic.AtomicInteger();
        private Map<String, String> passes;
        private int code;

        void follow(Gate leader) { }

        void lead() { for (Gate gate : new ArrayList<>(followers)) gate.follow(this); }

        void swing() { synchronized (latch) { code++; } }

        void enter() { ins.incrementAndGet(); }

        void reset() { passes = new HashMap<>(); }

        int code(int seed) { if (code == 0) { code = 31 * (seed + 17); } return code; }

        String clean(String pass) { return SideGate.trimmed(pass); }

        String stamp(String pass) { return Stamp.tidied(pass); }

        static int methodsOf(Class<?> type) { return type.getDeclaredMethods().length; }

        static int ways() { return methodsOf(SideGate.class); }
    }

    enum Shift { EARLY }

    static class Stamp {
        static final String FIRST = Shift.EARLY.name();

        static String tidied(String pass) { return pass.strip(); }
    }

    static class SideGate extends Gate {
        static { Gate.OPENED.add("side"); }

        static String trimmed(String pass) { return pass.strip(); }

        private void rust() { }

        @Override void follow(Gate leader) { leader.followers.remove(this); }
    }

    static class Row {
        // Columns go here.
        static int width() { return Row.class.getDeclaredFields().length; }
    }

    public static String count(int crates) { return String.format("%d", crates); }

    public static String line(String text) { return String.format("%s%n", text); }

    public static String hour(int seconds) { return new SimpleDateFormat("HH", Locale.ROOT).format(seconds * 1000L); }

    public static long nearest(double value) { return Math.round(value); }
}
