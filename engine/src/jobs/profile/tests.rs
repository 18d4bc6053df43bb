use std::collections::{BTreeMap, HashMap};
use std::fs;

use itertools::Itertools;
use tempfile::TempDir;

use crate::Cancel;
use crate::evaluate::{Target, Workspace};
use crate::jobs::{self, Job, Request};
use crate::profile::Profile;
use crate::propose::method_file;
use crate::testing::{JUNIT_4, TestHost, write_project};

const SHOP: &str = r#"package p;
import java.util.*;
import java.util.function.*;
public class Shop {
    static final long TABLE = table();
    static Object kept;
    static long table() { kept = new byte[500_000]; return 7; }

    public Shop(int size) { this(size, "x"); }
    Shop(int size, String name) { if (size < 0) throw new IllegalArgumentException(name); }

    public static int sum(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += i;
        return sum;
    }
    public static <T extends Comparable<T>> T most(List<? extends T> all, Map<String, T> unused) {
        List<T> sorted = new ArrayList<>(all);
        sorted.sort((one, other) -> sum(1) + other.compareTo(one));
        return new Supplier<T>() { public T get() { return sorted.get(0); } }.get();
    }
    public static boolean even(int n) { return n == 0 || odd(n - 1); }
    static boolean odd(int n) { return n != 0 && even(n - 1); }
    public static void churn(int n) {
        for (int i = 0; i < n; i++) { small(); large(); none(); }
    }
    static void small() { kept = new byte[16]; }
    static void large() { kept = new byte[304]; }
    static void none() { }
    public static synchronized String guarded(boolean yes) {
        try { new Shop(-1); } catch (IllegalArgumentException e) { none(); } finally { none(); }
        synchronized (Shop.class) { return yes ? null : new String(yes ? "a" : "b"); }
    }
    public static void spin() {
        java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
        for (long end = clock.getCurrentThreadCpuTime() + 300_000_000; clock.getCurrentThreadCpuTime() < end; ) { }
    }
    public static void nap() throws Exception { Thread.sleep(300); }
    public static void onlyBroken() { }
    public static void prepare() { }
    public static class Till { public long open(long... coins) { return coins.length; } }
    public enum Op { PLUS { public int apply() { return 1; } }; public abstract int apply(); }
}"#;

const SHOP_TEST: &str = r#"package p;
import static org.junit.Assert.*;
import java.util.*;
import org.junit.*;
public class ShopTest {
    @BeforeClass public static void prepare() { Shop.prepare(); }
    @Test public void sums() { Shop.sum(10); Shop.guarded(false); Shop.even(1000); }
    @Test public void sorts() { Shop.most(Arrays.asList(1, 2), null); new Shop.Till().open(); Shop.Op.PLUS.apply(); }
    @Test public void churns() { Shop.churn(100_000); }
    @Test public void refuses() { assertThrows(RuntimeException.class, () -> new Shop(-1)); Shop.sum(0); }
    @Test(timeout = 100_000) public void spins() throws Exception { Shop.nap(); Shop.spin(); }
    @Test public void broken() { Shop.onlyBroken(); fail("as it should"); }
}"#;

const OTHER_TEST: &str = "package p; public class OtherTest { @org.junit.Test public void sums() { Shop.sum(0); } }";

#[test]
fn one_run_gives_each_methods_cost_and_tests() {
    let folder = TempDir::new().unwrap();
    let files = [
        ("src/main/java/p/Shop.java", SHOP),
        ("src/test/java/p/ShopTest.java", SHOP_TEST),
        ("src/test/java/p/OtherTest.java", OTHER_TEST),
    ];
    let project = write_project(folder.path(), &files, JUNIT_4);
    let (host, options) = (
        TestHost::default(),
        BTreeMap::from([("workers", "1"), ("workload", "none")].map(|(a, b)| (a.to_owned(), b.to_owned()))),
    );
    jobs::run(Request { job: Job::Profile, project: project.clone(), options }, &host, &Cancel::default()).unwrap();
    assert!(host.logged().contains("Set aside: p.ShopTest.broken fails"), "{}", host.logged());

    let results = folder.path().join("target/gin/profile");
    let mut table = csv::Reader::from_path(results.join("methods.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().try_collect().unwrap();
    let row = |method: &str| rows.iter().find(|row| row["Method"] == format!("p.Shop{method}"));
    let cell = |method: &str, column: &str| &row(method).unwrap_or_else(|| panic!("{method}: {rows:?}"))[column];
    let number = |method: &str, column: &str| cell(method, column).parse::<f64>().unwrap();

    // Three blocks a call, and two more for each turn of the loop.
    assert_eq!((number(".sum(int)", "Calls"), number(".sum(int)", "Blocks")), (4.0, 4.0 * 3.0 + 11.0 * 2.0));
    assert_eq!((number(".even(int)", "Calls"), number(".odd(int)", "Calls")), (501.0, 500.0));
    assert_eq!(number(".table()", "Calls"), 1.0, "an initialiser counts once, though two classes ran it");
    assert!(number(".prepare()", "TotalBytes") < 10_000.0, "the first caller pays for no initialiser");
    for (method, bytes) in [(".small()", 32.0), (".large()", 320.0)] {
        let ratio = number(method, "OwnBytes") / (100_000.0 * bytes);
        assert!((0.9..1.1).contains(&ratio), "{method}: {ratio}");
    }
    // When the JIT first compiles a class's method, the thread that asked for it allocates the class's literals.
    let is_near = |bytes: f64, expected: f64| (expected..expected + 10_000.0).contains(&bytes);
    assert!(is_near(number(".churn(int)", "TotalBytes"), 35_200_000.0));
    assert!(is_near(number(".table()", "OwnBytes"), 500_016.0));
    assert!(number(".none()", "OwnBytes") < 350_000.0);
    assert!(number(".spin()", "OwnTime(ns)") > 10.0 * number(".nap()", "OwnTime(ns)"));

    let tests = |method: &str| cell(method, "Tests").replace(" []", "").split(',').sorted().join(" ");
    assert_eq!(tests(".sum(int)"), "p.OtherTest.sums p.ShopTest.refuses p.ShopTest.sorts p.ShopTest.sums");
    assert_eq!(tests(".<init>(int,String)"), "p.ShopTest.refuses p.ShopTest.sums");
    assert_eq!(tests(".spin()"), "p.ShopTest.spins");
    assert_eq!(tests(".prepare()").split(' ').count(), 5);
    assert!(row(".onlyBroken()").is_none());
    let most = ".most(List<?extendsT>,Map<String,T>)";
    assert_eq!((number(most, "Calls"), number(most, "Line")), (1.0, 17.0));
    assert_eq!((number("$Op$PLUS.apply()", "Calls"), number("$most$Supplier.get()", "Calls")), (1.0, 1.0));
    assert_eq!(cell("$Op$PLUS.apply()", "File"), "src/main/java/p/Shop.java");
    assert_eq!(cell("$Till.open(long...)", "File"), "src/main/java/p/Shop.java");

    let stacks = Profile::read(&results).unwrap().stacks().collapsed(|cost| cost.calls).replace("p.Shop", "");
    let expected = [
        format!("{most};{most}/lambda;.sum(int) 1"),
        format!("{most};$most$Supplier.get() 1"),
        "$Op$PLUS.apply() 1".into(),
        ".guarded(boolean);.none() 2".into(),
        // One of these follows a constructor that threw into the test.
        ".sum(int) 3".into(),
        ".even(int);.odd(int);.even(int) 500".into(),
    ];
    for line in expected {
        assert!(stacks.lines().contains(&&*line), "{line} in\n{stacks}");
    }

    let for_gin = method_file::read(&results.join("profile.csv")).unwrap();
    let for_gin = for_gin.iter().map(|row| row.pattern.to_string()).collect_vec();
    assert!(for_gin.contains(&format!("p.Shop{most}")) && !for_gin.concat().contains('$'), "{for_gin:?}");
    assert!(!for_gin.concat().contains("init>"));
    let every = method_file::read(&results.join("methods.csv")).unwrap();
    let patterns = every.into_iter().map(|row| row.pattern).collect_vec();
    let workspace = Workspace::open(&project, &folder.path().join("target/scratch"), &host, &Cancel::default());
    let declared = rows.iter().filter(|row| !row["Line"].is_empty()).map(|row| row["Method"].clone()).collect_vec();
    assert_eq!(workspace.unwrap().targets(&patterns).unwrap().iter().map(Target::to_string).collect_vec(), declared);

    let read = |name: &str| fs::read_to_string(results.join(name)).unwrap();
    assert!(read("profile.csv").starts_with("Project,MethodIndex,Method,Count,Tests,"));
    assert!(read("allocation.collapsed").contains("p.Shop.<clinit>();p.Shop.table() 50"));
    assert!(read("report.html").contains("Shop.most(List&lt;?extendsT&gt;,Map&lt;String,T&gt;)"));
}
