//! Traps, each beside a harmless twin that differs only in what makes it a trap.

use itertools::Itertools;

use crate::edit::Variant;
use crate::edit::rewrite::examples::{applied, rewrites_of};
use crate::edit::rewrite::{Rewrite, rules, simplify};
use crate::evaluate::facts;
use crate::testing::Fixture;

const PATH: &str = "src/main/java/Cases.java";
const IMPORTS: &str =
    "import java.text.*; import java.util.*; import java.util.concurrent.*; import java.util.function.*;
    import java.util.stream.*;\n";
/// As a kind: a constant that goes in the class itself, and not in a holder.
const CONSTANT: &str = "constant";

/// A kind of rewrite, and the rest of a class's declaration. In `«trap¦twin»` the two differ.
type Case = (&'static str, &'static str);

const THREADS: &[Case] = &[
    (
        "unlock-buffer",
        "{ String f() { StringBuffer b = new StringBuffer(); «new Thread(() -> b.append(1)).start()¦b.append(1)»; return b.toString(); } }",
    ),
    (
        "bulk-write",
        "{ «volatile¦final» StringBuilder out = new StringBuilder();
           void f(String s) { for (char c : s.toCharArray()) { if (c > 9) { out.append(c); } } } }",
    ),
    (
        "bulk-write",
        "{ static «synchronized¦» void put(StringBuilder out, char c) { if (c > 9) { out.append(c); } }
           void f(String s, StringBuilder out) { for (char c : s.toCharArray()) { put(out, c); } } }",
    ),
    (
        "hoist-invariant",
        r#"{ final List<String> own = new ArrayList<>();
             int f(List<String> given) { int n = 0;
               for (int i = 0; i < 9; i++) { String line = String.join(",", «given¦own»); n += line.length(); } return n; } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ Object f(List<Date> a) { return a.«parallelStream¦stream»().map(d -> new SimpleDateFormat("yy").format(d))
             .collect(Collectors.toList()).stream().count(); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ Object f(List<Date> a) { Stream<Date> s = a.size() > 9 ? a.parallelStream() : a.stream();
             return «s¦a.stream()».map(d -> new SimpleDateFormat("yy").format(d)).toArray(); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ Object f(List<Date> a) { Stream<Date> s = a.stream(); «s.parallel();¦»
             return s.map(d -> new SimpleDateFormat("yy").format(d)).toArray(); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ void f(«Stream¦List»<Long> a) { a.forEach(n -> System.out.print(new DecimalFormat("0").format(n))); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ Object f(int n) { return IntStream.range(0, n).mapToObj(i -> new DecimalFormat("0").format(i))«.parallel()¦».toArray(); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ Object f(List<Date> a) { return «(¦a.stream().collect(»Collectors.groupingBy(d -> new SimpleDateFormat("yy").format(d))); } }"#,
    ),
    (
        "hoist-invariant",
        r#"{ void f(ConcurrentHashMap<Long, Long> m) { m.forEach(«1, ¦»(k, v) -> new DecimalFormat("0").format(v)); } }"#,
    ),
    (
        "hoist-invariant",
        "{ final List<String> busy = «new CopyOnWriteArrayList¦new ArrayList»<>();
           int f(String job) { int n = 0; for (int i = 0; i < 9; i++) { if (busy.contains(job)) { n++; } } return n; } }",
    ),
    (
        "hoist-invariant",
        "{ static int sum(List<Integer> a) { int s = 0; for (int x : a) { s += x; } return s; }
           int f(List<Integer> a) { int n = 0; «while (true)¦for (int i = 0; i < 9; i++)» { n += sum(a); if (n > 9) { break; } } return n; } }",
    ),
    (
        "hoist-invariant",
        "{ String name; int f(int[] a, Runnable r) { int n = 0; for (int x : a) { «r.run();¦» n += name.trim().length() * x; } return n; } }",
    ),
    (
        "reuse-call",
        "{ int f(List<String> given, String s) { List<String> a = «given¦new ArrayList<>(given)»; return a.indexOf(s) < 0 ? 0 : a.indexOf(s); } }",
    ),
    (
        "evaluate-lazily",
        "{ boolean f(List<String> given, List<String> open) { List<String> done = «given¦new ArrayList<>(given)»;
             boolean b = done.contains(\"\"); return open.isEmpty() || b; } }",
    ),
    (
        "hash-searched-list",
        "{ final List<String> b = «Collections.synchronizedList¦»(new ArrayList<>());
           int f(String[] a) { int n = 0; for (String s : a) { if (b.contains(s)) { n++; } } return n; } }",
    ),
    (
        "hash-searched-list",
        "{ final List<String> b = new ArrayList<>();
           int f(String[] a) throws Exception { int n = 0; for (String s : a) { if (b.contains(s)) { «wait()¦n++»; } } return n; } }",
    ),
    (
        "single-lookup",
        "{ private «volatile¦» Map<String, String> m = new HashMap<>(); String f(String k) { return m.containsKey(k) ? m.get(k) : k; } }",
    ),
    (
        "for-each",
        "{ final List<String> a = «Collections.synchronizedList¦»(new ArrayList<>());
           int f() { int n = 0; for (int i = 0; i < a.size(); i++) { n += a.get(i).length(); } return n; } }",
    ),
];

const CLASSES: &[Case] = &[
    (
        "remove-if",
        "{ Object f(List<Integer> given) { List<Integer> a = «given¦new ArrayList<>(given)»;
             for (Iterator<Integer> i = a.iterator(); i.hasNext();) { if (i.next() == null) { i.remove(); } } return a; } }",
    ),
    (
        "remove-if",
        "{ @interface Inject { } «@Inject¦» private List<Integer> a = new ArrayList<>();
           void f() { for (Iterator<Integer> i = a.iterator(); i.hasNext();) { if (i.next() == null) { i.remove(); } } } }",
    ),
    (
        "jdk-method",
        "{ String f(Map<String, String> given) { Map<String, String> m = «given¦new HashMap<>(given)»;
             if (m.containsKey(\"a\")) { return m.get(\"a\"); } return \"\"; } }",
    ),
    (
        "single-lookup",
        "{ int f(Map<String, String> given, String k) { Map<String, String> m = «given¦new HashMap<>(given)»;
             if (m.containsKey(k)) { return m.get(k).length(); } return 0; } }",
    ),
    (
        "iterate-entries",
        "{ int f(«Map¦TreeMap»<String, Integer> m) { int n = 0; for (String k : m.keySet()) { n += m.get(k); } return n; } }",
    ),
    (
        "add-if-absent",
        "{ int f(Set<String> given, String s) { Set<String> all = «given¦new HashSet<>(given)»; int n = 0;
             if (!all.contains(s)) { all.add(s); n++; } return n; } }",
    ),
    (
        "exit-settled-loop",
        "{ final Map<String, String> m = new LinkedHashMap<>(8, 1«, true¦»);
           boolean f(String[] a) { boolean b = false; for (String s : a) { if (m.get(s) == null) { b = true; } } return b; } }",
    ),
    ("hash-bulk-argument", "{ void f(«Set¦List»<String> a, List<String> b) { a.removeAll(b); } }"),
    (
        "reuse-buffer",
        "{ void f(String[] a, «Appendable¦StringBuilder» out) throws Exception {
             for (String s : a) { StringBuilder b = new StringBuilder(); b.append(s); out.append(b); } } }",
    ),
];

const ENDING: &[Case] = &[
    (
        "hoist-invariant",
        "{ static int g(int n, int by) { int s = 0; «while (n > 0)¦for (int i = 0; i < 9; i++)» { n -= by; s++; } return s; }
           int f(int[] a, int n, int by) { int t = 0; for (int x : a) { t += by > 0 ? g(n, by) : x; } return t; } }",
    ),
    (
        "hoist-invariant",
        "{ static int g(int n) { int s = 0; for (int i = 0; i < «n¦9»; i++) { s += n; } return s; }
           int f(int[] a, int n) { return Arrays.stream(a).map(x -> n < 99 ? g(n) : x).sum(); } }",
    ),
    (
        "hoist-invariant",
        "{ static int g(String s) { return s.trim().length() > 0 ? «g(s)¦1» : 0; }
           int f(int[] a, String s) { s.length(); int t = 0; for (int x : a) { t += g(s); } return t; } }",
    ),
    (
        "hoist-invariant",
        "{ long f(List<String> a, String key) { «¦key.length();» return a.stream().filter(s -> s.equals(key.trim())).count(); } }",
    ),
    (
        "hoist-invariant",
        "{ int f(int[] a, String s) { int n = s.length(); for (int x : a) { if (x > 0 && s.«matches¦contains»(\"(a|b)*c\")) { n++; } } return n; } }",
    ),
    (
        "reuse-call",
        "{ static int g(int by) { int n = 9; while (n > 0) { n -= by; } return n; } int f(int by) { return 6 «/¦*» by + g(by) + g(by); } }",
    ),
];

const INITIALISATION: &[Case] = &[
    (
        "regex-scan",
        r#"{ static class Forms { static final java.util.regex.Pattern A = java.util.regex.Pattern.compile("a+");
               static { «System.setProperty("a", "b")¦Math.abs(1)»; } }
             boolean f(String s) { return Forms.A.matcher(s).matches(); } }"#,
    ),
    (
        "lambda",
        "{ static { «f()¦Math.abs(1)»; } static void f() { Runnable r = new Runnable() { public void run() { } }; Thread t = new Thread(r);
             t.start(); while (t.isAlive()) { Thread.yield(); } } }",
    ),
    (
        CONSTANT,
        r#"{ static class Base { static final Object FIRST = «Sub.f("")¦new ArrayList<String>()»; }
             static class Sub extends Base { static boolean f(String s) { return s.matches("a+"); } } }"#,
    ),
    (
        CONSTANT,
        r#"{ static class Root { static { «Sub.f("")¦Math.abs(1)»; } } static class Base extends Root { }
             static class Sub extends Base { static boolean f(String s) { return s.matches("a+"); } } }"#,
    ),
    (
        CONSTANT,
        r#"{ interface Face { boolean B = «Sub.f("")¦true»; default void g() { } }
             static class Sub implements Face { static boolean f(String s) { return s.matches("a+"); } } }"#,
    ),
    (
        CONSTANT,
        r#"{ enum E { A; final String text = String.valueOf(«this¦1»); public String toString() { return name().replaceAll("A+", ""); } } }"#,
    ),
    (
        CONSTANT,
        r#"{ static { «f("")¦Math.abs(1)»; }
             static void f(String s) { new Thread() { public void run() { s.matches("a+"); } }.start(); } }"#,
    ),
    (
        "evaluate-lazily",
        r#"{ static class Other { static final String NAME = «System.setProperty("a", "b")¦"a".trim()»; }
             String f(int n) { String t = "b".replace("b", Other.NAME); if (n < 0) { return ""; } return t + t; } }"#,
    ),
    (
        "inline-variable",
        r#"{ static class Other { static final String NAME = «System.getProperty("a")¦"a".trim()»; Other(String s) { } }
             Object f() { String s = System.setProperty("a", "b"); return new Other(s); } }"#,
    ),
];

const REFLECTION_AND_IDENTITY: &[Case] = &[
    ("replace-scan", r#"{ boolean f(String s) { return s.replaceAll("[ab]*", "")« == ¦.equals»(s); } }"#),
    ("unused-code", "{ private void «afterUnmarshal¦afterwards»() { } }"),
    (
        "lambda",
        "{ void f(Set<Runnable> all) { Runnable r = new Runnable() { public void run() { } }; «all.add(r)¦r.run()»; } }",
    ),
    (
        "hash-bulk-argument",
        "{ Object f(List<String> a, List<String> b) { Set<String> s = new «¦Linked»HashSet<>(a); s.removeAll(b); return s; } }",
    ),
    (
        "hash-bulk-argument",
        "{ Object f(List<String> a, List<String> b) { Set<String> s = new HashSet<>(a); s.removeAll(b); return s.«toArray¦size»(); } }",
    ),
    (
        "loop-builder",
        r#"{ static String NAME(int n) { String s = ""; while (n-- > 0) { s += n; } return s; }
             boolean f(int n) { return NAME(n)« == ¦.equals»(""); } }"#,
    ),
    (
        "reuse-call",
        r#"{ String NAME; void set(String s) { NAME = s.trim(); other(s.trim()); } void other(String s) { }
             boolean f(String s) { return NAME == s«¦ || NAME.equals(s)»; } }"#,
    ),
    (
        "hex-format",
        r#"{ void f(StringBuilder b, String s) { b.append(String.format("%02x", «b¦s».length() & 0xff)); } }"#,
    ),
];

const SECRETS: &[Case] = &[
    (
        "exit-settled-loop",
        "{ boolean f(int[] a, int[] b) { if (a.length != b.length) { return false; } boolean c = true;
             for (int i = 0; i < a.length; i++) { if (a[i] != «b[i]¦0») { c = false; } } return c; } }",
    ),
    (
        "exit-settled-loop",
        "{ boolean f(«byte¦int»[] a, int pad) { boolean c = true; for (int x : a) { if (x != pad) { c = false; } } return c; } }",
    ),
    (
        "exit-settled-loop",
        "{ boolean f(long[] a, long pin) { boolean c = false; for (long x : a) { c |= x «==¦>» pin; } return c; } }",
    ),
    (
        "exit-settled-loop",
        "{ /** Takes «constant¦little» time. */
           boolean f(int[] a) { boolean c = false; for (int x : a) { if (x > 0) { c = true; } } return c; } }",
    ),
    (
        "evaluate-lazily",
        "{ static boolean g(char[] a) { int d = 0; for (char c : a) { d «|= c ^¦+= c *» 7; } return d == 0; }
           boolean f(char[] a, boolean known) { boolean b = g(a); return known && b; } }",
    ),
    (
        "evaluate-lazily",
        "{ static boolean g(int key) { int d = 0; for (int i = 0; i < 32; i++) { d «|= key >> i ^¦+= key *» 7; } return d == 0; }
           static boolean h() { return g(5); } boolean f(boolean known) { return h() && known; } }",
    ),
];

const COST: &[Case] = &[
    (
        "hash-searched-list",
        "{ int f(String[] a, List<String> b) { int n = 0; for (String s : a) { if («s == null && ¦»b.contains(s)) { n++; } } return n; } }",
    ),
    (
        "hash-searched-list",
        "{ Object f(List<String> a, List<String> b) { return a.stream().filter(s -> b.contains(s)).«findFirst¦count»(); } }",
    ),
    ("hash-bulk-argument", "{ boolean f(List<String> a, List<String> b) { return a.«containsAll¦retainAll»(b); } }"),
    (
        "add-if-absent",
        "{ Object f(String[] a, List<String> b) { List<String> out = new ArrayList<>(«b¦»);
             for (String s : a) { if (!out.contains(s)) { out.add(s); } } return out; } }",
    ),
    (
        "better-collection",
        "{ int f(String[] a, String[] b) { List<String> seen = new ArrayList<>(); int n = 0;
             for (String s : a) { seen.add(s); «} for (String s : b) {¦» if (seen.contains(s + 1)) { n++; } } return n; } }",
    ),
    (
        "builder-to-array",
        "{ String f(char[] a) { StringBuilder b = new StringBuilder();
             for (char c : a) { if (c == ' ') { «break¦continue»; } b.append(c); } return b.toString(); } }",
    ),
];

const UNUSED: Case = ("unused-code", "{ private void onPing() { } }");
const CONVERTER: Case = (
    "lambda",
    "{ Function<String, String> f(String end) { return new Function<String, String>() { public String apply(String s) { return s + end; } }; } }",
);

/// Each case, with the members of a class in another file that make it a trap.
const NEIGHBOURS: &[(&str, &[Case])] = &[
    (
        "Object list = new ArrayList<String>() { public int size() { return 1; } };",
        &[
            ("jdk-method", "{ boolean f(List<String> a) { return a.size() == 0; } }"),
            (
                "presize",
                "{ Object f(List<String> a) { List<String> l = new ArrayList<>(); for (String s : a) { l.add(s + 1); } return l; } }",
            ),
            ("hash-bulk-argument", "{ void f(List<String> a, List<String> b) { a.retainAll(b); } }"),
        ],
    ),
    (
        "static class Base extends ArrayList<String> { } static class Loose extends Base {
           public boolean contains(Object o) { return true; } public Iterator<String> iterator() { return null; } }",
        &[
            ("jdk-method", "{ boolean f(List<String> a) { return a.indexOf(\"\") >= 0; } }"),
            (
                "exit-settled-loop",
                "{ boolean f(List<String> a) { boolean b = false; for (String s : a) { if (s == null) { b = true; } } return b; } }",
            ),
            (
                "bulk-add",
                "{ Object f(List<String> a) { List<String> l = new ArrayList<>(); for (String s : a) { l.add(s); } return l; } }",
            ),
            (
                "hash-searched-list",
                "{ int f(String[] a, List<String> b) { int n = 0; for (String s : a) { if (b.contains(s)) { n++; } } return n; } }",
            ),
        ],
    ),
    (
        "static void use(Locale it) { Locale.setDefault(it); }",
        &[
            (
                "hoist-invariant",
                r#"{ void f(Locale[] a, Consumer<Locale> use) { for (Locale l : a) { use.accept(l); new DecimalFormat("0").format(1).length(); } } }"#,
            ),
            (
                "reuse-call",
                "{ String f(String s, Runnable r) { String t = s.toLowerCase(); r.run(); return t + s.toLowerCase(); } }",
            ),
        ],
    ),
    (
        "Object send(Object to, String event) throws Exception { return to.getClass().getDeclaredMethod(\"on\" + event); }",
        &[UNUSED, CONVERTER],
    ),
    ("Function<Class<?>, Object> methods = Class::getDeclaredMethods;", &[UNUSED]),
    (
        "Object find(Class<?> in, String name) throws Exception { return java.lang.invoke.MethodHandles.lookup().findVirtual(in, name, null); }",
        &[UNUSED],
    ),
    (
        "Object all(Class<?> in) { return in.getDeclaredFields(); }",
        &[
            ("unused-code", "{ private static final int SPARE = 1; }"),
            (CONSTANT, r#"{ boolean f(String s) { return s.matches("a+"); } }"#),
        ],
    ),
    // A library may read generic supertypes, and call methods by its conventions.
    ("Object library = new javax.script.SimpleBindings();", &[UNUSED, CONVERTER]),
];

/// Reflection and subclasses that cannot concern the cases.
const HARMLESS_NEIGHBOUR: &str =
    "Object own = getClass().getDeclaredMethods(), fields = Neighbour.class.getDeclaredFields();
    Object named(Class<?> in) throws Exception { return in.getDeclaredMethod(\"other\"); }
    Object map = new HashMap<String, String>() { public int size() { return 1; } };
    public boolean equals(Object other) { return other.getClass() == getClass(); }";

#[test]
fn each_trap_is_refused_and_its_twin_is_offered() {
    let cases = [THREADS, CLASSES, ENDING, INITIALISATION, REFLECTION_AND_IDENTITY, SECRETS, COST].concat();
    let side = |text: &str, side: usize| -> String {
        let parts = text.split(['«', '»']).enumerate();
        parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('¦').nth(side).unwrap() }).collect()
    };
    let both = cases.iter().flat_map(|&(kind, text)| [(kind, side(text, 0), false), (kind, side(text, 1), true)]);
    check(&both.collect_vec(), "");
}

#[test]
fn what_other_files_do_makes_traps() {
    let expecting =
        |cases: &[Case], is_offered| cases.iter().map(|it| (it.0, it.1.to_owned(), is_offered)).collect_vec();
    for (neighbour, cases) in NEIGHBOURS {
        check(&expecting(cases, false), neighbour);
    }
    check(&NEIGHBOURS.iter().flat_map(|(_, cases)| expecting(cases, true)).collect_vec(), HARMLESS_NEIGHBOUR);
}

/// Asserts for each class whether its kind is offered, and that all of those together compile.
fn check(cases: &[(&str, String, bool)], neighbour: &str) {
    // Members of different classes must not pass for mentions of each other.
    let class = |(at, (_, text, _)): (usize, &(&str, String, bool))| {
        format!(
            "class C{at} {}\n",
            text.replace("NAME", &format!("NAME{at}")).replace("onPing", &format!("onPing{at}"))
        )
    };
    let classes = cases.iter().enumerate().map(class).collect_vec();
    let source = format!("{IMPORTS}{}", classes.concat());
    let neighbour = format!("{IMPORTS}class Neighbour {{ {neighbour} }}");
    let fixture = Fixture::with(&[(PATH, &source), ("src/main/java/Neighbour.java", &neighbour)], &[], |_| ());
    let file = fixture.workspace.source(0, PATH).unwrap();
    let mut found = rewrites_of(&fixture.workspace, &file, rules::ALL);
    found.extend(simplify::find(&file, &facts(&fixture.workspace, 0, &file).unwrap()));

    let (mut wrong, mut offered) = (Vec::new(), Vec::new());
    for (class, (kind, _, is_offered)) in classes.iter().zip(cases) {
        let start = source.find(class).unwrap();
        let is_of_kind = |it: &Rewrite| {
            it.kind == *kind || *kind == CONSTANT && it.members.iter().any(|it| !it.is_code() && !it.home.needs_holder)
        };
        let own = found.iter().find(|it| (start..start + class.len()).contains(&it.at.start) && is_of_kind(it));
        if own.is_some() != *is_offered {
            wrong.push(format!("{kind} is {}offered for {class}", if *is_offered { "not " } else { "" }));
        }
        offered.extend(own.cloned());
    }
    assert!(wrong.is_empty(), "beside {neighbour}\n{}", wrong.join("\n"));
    if !offered.is_empty() {
        let compiled = fixture.workspace.compile(&Variant { changes: vec![applied(&file, &offered)] }).unwrap();
        assert_eq!(compiled.err().map(|problems| problems.iter().join("\n")), None);
    }
}
