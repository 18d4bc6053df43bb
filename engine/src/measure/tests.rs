//! Against real JVMs. Planted differences are so large that no verdict depends on the machine's speed.

use super::*;
use crate::edit::{FileChange, Splice, Variant};
use crate::evaluate::{Target, Test};
use crate::jvm::Classes;
use crate::testing::{Fixture, JUNIT_4};

/// A fixture with the classes `p.A` and `p.ATest`.
struct Project {
    fixture: Fixture,
    source: String,
    tests: Vec<Test>,
}

impl Project {
    fn new(members: &str, test_members: &str) -> Project {
        const IMPORTS: &str = "package p; import java.io.*; import java.math.*; import java.nio.*; import java.util.*;
            import java.util.function.*; import java.util.regex.*;";
        let source = format!("{IMPORTS} public class A {{\n{members}\n}}");
        let fixture = Fixture::new(&[
            ("src/main/java/p/A.java", &source),
            (
                "src/test/java/p/ATest.java",
                &format!("{IMPORTS} import org.junit.*; public class ATest {{ {test_members} }}"),
            ),
        ]);
        let names = test_members.split("@Test public void ").skip(1).map(|rest| rest.split('(').next().unwrap());
        let test = |name: &str| Test {
            module: 0,
            class: "p.ATest".into(),
            method: name.into(),
            id: format!("p.ATest.{name}#1"),
        };
        Project { tests: names.map(test).collect(), fixture, source }
    }

    fn record<const N: usize>(&self, methods: [&str; N]) -> [Recording; N] {
        let targets = methods.map(|method| self.fixture.target(&format!("p.A.{method}")));
        let targets = targets.each_ref().map(|target| (target, &self.tests[..]));
        record_all(&self.fixture.workspace, &targets).unwrap().try_into().unwrap()
    }

    fn variant(&self, target: &Target, body: &str) -> Classes {
        self.fixture.workspace.compile(&with_body(target, body)).unwrap().unwrap()
    }

    fn confirm(&self, recording: &Recording, body: &str) -> Confirmation {
        let confirmation = confirm(&self.fixture.workspace, &[(recording, &self.variant(&recording.target, body))], 1);
        let confirmation = confirmation.unwrap().remove(0);
        println!("{confirmation}");
        confirmation
    }
}

fn with_body(target: &Target, body: &str) -> Variant {
    let splices = vec![Splice { range: target.method.body.clone(), text: format!("{{ {body} }}") }];
    Variant { changes: vec![FileChange { file: target.file.clone(), splices }] }
}

fn count(recording: &Recording) -> usize {
    assert!(matches!(recording.basis, Basis::Calls), "{:?}", recording.basis);
    recording.calls.as_ref().unwrap().count
}

fn why_through_tests(recording: &Recording) -> &str {
    match &recording.basis {
        Basis::Tests { reason, .. } => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn records_a_fair_sample_of_outermost_calls() {
    let project = Project::new(
        "final long seed;
        A(long seed) { this(seed, 0); }
        A(long seed, int more) { if (seed < 0) throw new IllegalArgumentException(); this.seed = seed + more; }
        static int fib(int n) { if (n < 0) throw new IllegalArgumentException(); return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        double half(long n) { try { return 1 / n; } catch (ArithmeticException e) { return seed / 2.0; } }
        void unused() { }",
        "@Test public void few() { A.fib(9); A.fib(9); A.fib(10); try { A.fib(-1); } catch (RuntimeException e) { } }
        @Test public void many() { A a = new A(3); for (int i = 0; i < 1000000; i++) a.half(i); }
        @Test public void bad() { try { new A(-1); } catch (RuntimeException e) { new A(4); } }",
    );
    let [fib, half, constructor, unused] = project.record(["fib", "half", "A(long,int)", "unused"]);
    let calls = fib.calls.unwrap();
    assert_eq!((calls.count, calls.throwing, calls.held_back, calls.shared), (3, 1, 2, true));
    let calls = half.calls.unwrap();
    assert!((32..=128).contains(&calls.count) && calls.held_back.abs_diff(calls.count / 2) <= 1 && !calls.shared);
    assert_eq!((count(&constructor), constructor.calls.unwrap().throwing), (3, 1));
    assert!(matches!(unused.basis, Basis::Nothing { .. }));
}

/// A call is kept only if its replay, in another JVM, gives the same description.
#[test]
fn object_graphs_survive_the_trip() {
    let project = Project::new(
        r#"enum Colour { RED, GREEN { }, BLUE }
        static final Object MISSING = new Object();
        static final A EMPTY = new A();
        A next; Object value;
        static String describe(Callable what) throws Exception { return String.valueOf(what.call()); }
        interface Callable { Object call() throws Exception; }
        static String walk(A a) {
            List<Object> seen = new ArrayList<>();
            StringBuilder shape = new StringBuilder();
            for (Deque<Object> left = new LinkedList<>(Arrays.asList(a)); !left.isEmpty(); ) {
                Object next = left.pop();
                int index = 0;
                while (index < seen.size() && seen.get(index) != next) index++;
                shape.append(index).append(' ');
                if (index < seen.size()) continue;
                seen.add(next);
                if (next instanceof A) left.addAll(Arrays.asList(((A) next).next, ((A) next).value));
                else if (next instanceof Object[]) left.addAll(Arrays.asList((Object[]) next));
                else if (next instanceof Map) left.add(((Map<?, ?>) next).get(a));
                else shape.append(next);
            }
            return shape.toString();
        }"#,
        r#"static final int[] DATA = {1};
        static <T> void see(T value, Function<T, Object> view) throws Exception { A.describe(() -> view.apply(value)); }
        @Test public void values() throws Exception {
            Map<A.Colour, Integer> colours = new HashMap<>();
            for (A.Colour colour : A.Colour.values()) colours.put(colour, colour.ordinal());
            see(Collections.unmodifiableMap(colours), map -> map.get(A.Colour.GREEN) + " " + map.get(A.Colour.BLUE));
            Map<String, Integer> recent = new LinkedHashMap<>(4, 1, true);
            recent.put("a", 1); recent.put("b", 2); recent.put("c", 3); recent.get("a");
            see(recent, map -> map.get("b") + " " + map);
            see(new Object[] {A.MISSING, A.EMPTY, Collections.emptyList(), "literal", true, int.class},
                all -> all[0] == A.MISSING && all[1] == A.EMPTY && all[2] == Collections.EMPTY_LIST
                    && all[3] == "literal" && all[4] == Boolean.TRUE && all[5] == int.class);
            see(new StringBuilder("ab"), text -> text.append('c'));
            see(new BigDecimal("1.50"), number -> number.add(BigDecimal.ONE));
            see(Pattern.compile("A+", Pattern.CASE_INSENSITIVE).matcher("baa"), found -> found.find() + found.group());
            see(new Locale("tr", "TR", "x"), locale -> "i".toUpperCase(locale) + locale);
            see(java.nio.charset.Charset.forName("UTF-16LE"), charset -> "a".getBytes(charset).length);
            see(ByteBuffer.wrap(new byte[] {1, 2}), ByteBuffer::getShort);
            see(new BufferedReader(new InputStreamReader(new ByteArrayInputStream(new byte[] {65}), "UTF-8")),
                reader -> reader.lines().count());
            see(new TreeSet<>(Comparator.comparing(String::length)), set -> set.add("a") + " " + set.add("b"));
            DATA[0] = 2;
            see(DATA, data -> data[0]++);
        }
        @Test public void randomGraphs() {
            Random random = new Random(1);
            for (int graph = 0; graph < 30; graph++) {
                A[] nodes = new A[1 + random.nextInt(12)];
                for (int i = 0; i < nodes.length; i++) nodes[i] = new A();
                for (A node : nodes) {
                    A other = nodes[random.nextInt(nodes.length)];
                    node.next = nodes[random.nextInt(nodes.length)];
                    Object[] values = {other, nodes, new Object[] {other, null}, random.nextLong(), A.Colour.GREEN,
                        new HashMap<>(Collections.singletonMap(nodes[0], other))};
                    node.value = values[random.nextInt(values.length)];
                }
                nodes[0].value = new Object[] {nodes[0].value, "graph " + graph};
                A.walk(nodes[0]);
            }
        }"#,
    );
    let [describe, walk] = project.record(["describe", "walk"]);
    assert_eq!((count(&describe), count(&walk)), (12, 30));
}

#[test]
fn says_why_calls_cannot_be_replayed() {
    let project = Project::new(
        "static int counter;
        static String name(Thread thread) { return thread.getName(); }
        static int size(byte[] bytes) { return bytes.length; }
        static int next(int step) { return counter += step; }
        static boolean remove(String path) { return new File(path).delete(); }",
        r#"@Test public void all() { A.name(Thread.currentThread()); A.size(new byte[9 << 20]); A.next(1); A.remove("x"); }"#,
    );
    let [name, size, next, remove] = project.record(["name", "size", "next", "remove"]);
    assert_eq!(why_through_tests(&name), "it holds a thread (java.lang.Thread)");
    assert_eq!(why_through_tests(&size), "it reaches more than 8 MiB of objects");
    assert!(why_through_tests(&next).contains("ends differently"));
    assert_eq!(why_through_tests(&remove), "it writes or deletes files");
}

const DISTINCT: &str = "private static int distinct(List<String> words) {
        List<String> seen = new ArrayList<>();
        for (String word : words) if (!seen.contains(word)) seen.add(word);
        return seen.size();
    }
    static int count(List<String> words) { return distinct(words); }";
const DISTINCT_TEST: &str = r#"@Test public void words() {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < 60; i++) words.add("w" + (100 + i));
        A.count(words);
    }"#;

#[test]
fn confirms_a_gain_that_grows_and_rejects_the_rest() {
    let project = Project::new(DISTINCT, DISTINCT_TEST);
    let [distinct] = project.record(["distinct"]);
    let faster = project.confirm(&distinct, "return new HashSet<>(words).size();");
    assert!(faster.verdict == Verdict::Faster && faster.jvms >= 4);
    assert!(faster.larger.unwrap().speed_up.estimate > faster.figures.unwrap().speed_up.estimate);

    let same = project.confirm(&distinct, &distinct.target.file.text()[distinct.target.method.body.clone()]);
    assert!(!same.is_accepted());
    let throws = project.confirm(&distinct, "throw new IllegalStateException();");
    assert_eq!(throws.failure.unwrap(), "it throws java.lang.IllegalStateException on a call that returned");
}

#[test]
fn a_variant_that_fails_in_a_shared_jvm_costs_no_other() {
    let project = Project::new(DISTINCT, DISTINCT_TEST);
    let [count, distinct] = project.record(["count", "distinct"]);
    let exits = project.variant(&count.target, "Runtime.getRuntime().halt(1); return 0;");
    let faster = project.variant(&distinct.target, "return new HashSet<>(words).size();");
    let both = confirm(&project.fixture.workspace, &[(&count, &exits), (&distinct, &faster)], 2).unwrap();
    assert_eq!([both[0].verdict, both[1].verdict], [Verdict::Unmeasured, Verdict::Faster]);
}

#[test]
fn counts_work_in_the_jdk_and_survives_broken_variants() {
    let project = Project::new(
        "static int offset;
        static int least(int[] all) { int[] copy = all.clone(); Arrays.sort(copy); return offset + copy[0]; }",
        "@Test public void least() { A.least(new Random(1).ints(200).toArray()); }",
    );
    let [least] = project.record(["least"]);
    let scan = "int least = all[0]; for (int n : all) least = n < least ? n : least; return offset + least;";
    let original = &least.target.file.text()[least.target.method.body.clone()];
    let bodies = ["return all[1];", "for (;;) { }", "return;", "offset++; return 0;", scan, original];
    let variants = bodies.map(|body| with_body(&least.target, body));
    let counted = Counter::new(&project.fixture.workspace, 1).count(&least, &variants).unwrap().unwrap();
    assert_eq!(counted[..4], [Counted::Broken, Counted::Broken, Counted::DoesNotCompile, Counted::Broken]);
    let [Counted::Costs(scan), Counted::Costs(same)] = counted[4..] else { panic!("{counted:?}") };
    assert!(scan.work < 0.5 && scan.allocation < 0.5, "{scan:?}");
    assert_eq!(same, Count { work: 1.0, allocation: 1.0 });
}

#[test]
fn rejects_a_gain_that_turns_into_a_loss() {
    let project = Project::new(
        "static int distinct(List<String> words) { return (int) words.stream().sorted().distinct().count(); }",
        r#"@Test public void words() { A.distinct(Arrays.asList("a", "b", "c", "d")); }"#,
    );
    let [distinct] = project.record(["distinct"]);
    let quadratic = "int count = 0;
        for (int i = 0; i < words.size(); i++) if (words.lastIndexOf(words.get(i)) == i) count++;
        return count;";
    assert_eq!(project.confirm(&distinct, quadratic).verdict, Verdict::SlowerOnLargerInputs);
}

#[test]
fn a_larger_receiver_and_a_miss_are_timed_too() {
    let project = Project::new(
        "final List<String> names = new ArrayList<>();
        static final Map<String, Integer> STARTS = new HashMap<>();
        int found(List<String> wanted) {
            int found = STARTS.computeIfAbsent(wanted.get(0), String::length);
            for (String name : wanted) if (names.contains(name)) found++;
            return found;
        }",
        r#"@Test public void all() {
            A a = new A();
            for (int i = 100; i < 400; i++) a.names.add("n" + i);
            a.found(new ArrayList<>(a.names));
        }"#,
    );
    let [found] = project.record(["found"]);
    let hashed = r#"int found = STARTS.computeIfAbsent(wanted.get(0), key -> key.repeat(50000).split("n").length);
        Set<String> all = new HashSet<>(names);
        for (String name : wanted) if (all.contains(name)) found++;
        return found;"#;
    let hashed = project.confirm(&found, hashed);
    assert!(!hashed.is_accepted() && hashed.figures.unwrap().speed_up.estimate > 1.0);
    assert!(hashed.misses.unwrap().estimate < 0.95);
    let larger = hashed.larger.unwrap();
    assert!(larger.is_loss() && larger.part.as_deref() == Some("the field names"), "{larger:?}");
}

#[test]
fn the_timer_restores_inputs_and_outlives_bad_variants() {
    let project = Project::new(
        "static void sort(int[] a) { Arrays.sort(a); }",
        "@Test public void shuffled() { A.sort(new Random(1).ints(3000).toArray()); }",
    );
    let [sort] = project.record(["sort"]);
    let mut timer = Timer::new(&project.fixture.workspace);
    let mut cost = |body| timer.cost(&sort, &project.variant(&sort.target, body)).unwrap();
    assert_eq!(cost("while (a != null) { }"), None);
    // It would be the faster one on an array that an earlier call had sorted.
    let insertion = "for (int i = 1; i < a.length; i++)
        for (int j = i; j > 0 && a[j - 1] > a[j]; j--) { int t = a[j]; a[j] = a[j - 1]; a[j - 1] = t; }";
    assert!(cost(insertion).unwrap().time > 3.0);
    assert!(cost("Arrays.sort(a.clone());").unwrap().allocation > 1.2);
    assert_eq!(cost("System.exit(0);"), None);
}

#[test]
fn times_through_tests_what_cannot_be_recorded() {
    let project = Project::new(
        r#"static boolean named(Thread thread, List<String> known) {
            return String.format("%s", thread.getName()).matches("[a-z-]+") || known.contains("any");
        }"#,
        "@Test public void often() { for (int i = 0; i < 200; i++) A.named(Thread.currentThread(), List.of()); }",
    );
    let [named] = project.record(["named"]);
    let confirmation = project.confirm(&named, "return !thread.getName().isEmpty();");
    assert_eq!(confirmation.verdict, Verdict::Faster);
    assert!(confirmation.to_string().contains("timed through its tests because it holds a thread"));
    let hashed = project.confirm(&named, r#"return !thread.getName().isEmpty() || Set.copyOf(known).contains("any");"#);
    assert_eq!(hashed.verdict, Verdict::Unmeasured);
    assert!(hashed.to_string().contains("goes through all of argument 2"), "{hashed}");
}

/// The written calls must be the recorded ones: the methods throw at anything else.
#[test]
fn benchmarks_compile_and_make_the_recorded_calls() {
    let project = Project::new(
        r#"enum Mode { ON }
        private final String name; private final int width; private final Mode mode;
        A() { this(null, 0, null); }
        A(CharSequence name, int width, Mode mode) { this.name = "" + name; this.width = width; this.mode = mode; }
        static void check(boolean holds) { if (!holds) throw new IllegalStateException(); }
        private long hidden(String text, byte[] bytes, char c, Map<String, List<Double>> map, int... rest) {
            check(name.equals("n") && width == 7 && mode == Mode.ON && bytes[39] == -1 && c == '\'' && rest[0] == 1);
            check(text.equals("\"*/\\u000a\n\0\u00e9\ud800") && map.get("k").get(0).isNaN());
            return 1;
        }
        long shown(String text, byte[] bytes, Map<String, List<Double>> map) { return hidden(text, bytes, '\'', map, 1); }
        static void append(StringBuilder to, float f) { check(to.append(f).toString().equals("a0.1")); }
        static void finished() { }
        static void run(Runnable task) { task.run(); }"#,
        r#"@Test public void all() {
            byte[] bytes = new byte[40];
            bytes[39] = -1;
            Map<String, List<Double>> map = Collections.singletonMap("k", Arrays.asList(0.0 / 0));
            new A("n", 7, A.Mode.ON).shown("\"*/\\u000a\n\0\u00e9\ud800", bytes, map);
            A.append(new StringBuilder("a"), 0.1f);
            A.run(() -> { });
        }"#,
    );
    let recordings = project.record(["hidden", "shown", "append", "A(CharSequence,int,Mode)", "run"]);
    let [written @ .., lambda] = recordings.map(|recording| benchmark(&project.fixture.workspace, &recording).unwrap());
    assert!(lambda.unwrap_err().contains("cannot name the class"));

    let written = written.map(Result::unwrap);
    let run = |Benchmark { name, .. }: &Benchmark| {
        format!("{{ {name} b = new {name}(); for (int i = 0; i < 2; i++) {{ b.setUp(); b.calls(hole); }} }}")
    };
    let test = format!(
        r#"package p; public class RunTest {{ @org.junit.Test public void run() throws Throwable {{
            org.openjdk.jmh.infra.Blackhole hole = new org.openjdk.jmh.infra.Blackhole(
                "Today's password is swordfish. I understand instantiating Blackholes directly is dangerous.");
            {} A.finished(); }} }}"#,
        written.each_ref().map(run).concat()
    );
    let paths = written.each_ref().map(|benchmark| format!("src/test/java/p/{}.java", benchmark.name));
    let mut files = vec![("src/main/java/p/A.java", &*project.source), ("src/test/java/p/RunTest.java", &test)];
    files.extend(paths.iter().zip(&written).map(|(path, benchmark)| (&**path, &*benchmark.source)));
    let fixture = Fixture::with(&files, &[JUNIT_4, &["org.openjdk.jmh:jmh-core:1.37"]].concat(), |_| ());
    let test = Test { module: 0, class: "p.RunTest".into(), method: "run".into(), id: "p.RunTest.run#1".into() };
    assert_eq!(count(&record(&fixture.workspace, &fixture.target("p.A.finished"), &[test]).unwrap()), 1);
}

#[test]
fn a_named_test_weighs_by_every_turn_of_its_loops_and_by_its_method_references() {
    let Project { fixture, tests, .. } = Project::new(
        "public static long often(int n) { return new Random(n).ints(9000).sum(); }
        public long seldom(int n) { return often(n); }
        public static long once(int n) { return often(n); }",
        "@Test public void sums() {
            java.util.stream.IntStream.range(0, 900).forEach(A::often);
            Supplier<A> maker = A::new;
            java.util.stream.IntStream.range(0, 100).forEach(maker.get()::seldom);
            A.once(0); }",
    );
    let tests = [(&tests[0], std::time::Duration::from_secs(3))];
    let parts = Workload::find(&fixture.workspace, (&tests, false), Some("p.ATest")).unwrap().unwrap().parts;
    assert_eq!(parts.iter().map(|it| &it.scripts.name).collect::<Vec<_>>(), ["A.often(int)", "A.seldom(int)"]);
    assert!(parts[0].weight > 0.7, "{}", parts[0].weight);
}
