//! Whole files before and after, byte for byte.

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::edit::Variant;
use crate::edit::rewrite::examples::{COMPARE, applied, assert_same_behaviour, rewrites_of};
use crate::edit::rewrite::rules::ALL;
use crate::testing::Fixture;

/// Each case is a class's name and its file, in which `-` opens a line that goes and `+` one that comes.
fn check(release: &str, cases: &[(&str, &str)]) {
    let side = |diff: &str, dropped: char| -> String {
        let lines = diff.split_inclusive('\n').filter(|line| !line.starts_with(dropped));
        lines.map(|line| line.strip_prefix(['+', '-', '|']).unwrap_or(line)).collect()
    };
    let files = cases.iter().map(|(name, diff)| (format!("src/main/java/{name}.java"), side(diff, '+'))).collect_vec();
    let files = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).chain([COMPARE]).collect_vec();
    let fixture =
        Fixture::with(&files, &[], |module| module.main.compiler_arguments = vec!["--release".into(), release.into()]);
    // The cases show where constants go, which these rules would need less.
    let rules =
        ALL.iter().copied().filter(|it| !["regex-scan", "split-scan", "guard-regex"].contains(&it.name)).collect_vec();
    let mut changes = Vec::new();
    for ((path, _), (_, diff)) in files.iter().zip(cases) {
        let file = fixture.workspace.source(0, path).unwrap();
        let change = applied(&file, &rewrites_of(&fixture.workspace, &file, &rules));
        assert!(change.text() == side(diff, '-'), "{path} became:\n{}", change.text());
        changes.push(change);
    }
    assert_same_behaviour(&fixture, changes, &cases.iter().map(|(name, _)| name.replace('/', ".")).collect_vec());
}

#[test]
fn output_follows_the_style_of_the_file() {
    let tabs_and_crlf = TABS.replace("    ", "\t").replace('\n', "\r\n");
    check(
        "8",
        &[
            ("p/Tabs", &tabs_and_crlf),
            ("p/Chain", &CHAIN.replace('\n', "\r\n")),
            ("p/Clash", CLASH),
            ("p/Neighbours", NEIGHBOURS),
            ("p/Orphan", ORPHAN),
            ("p/Padded", PADDED),
        ],
    );
}

#[test]
fn constants_are_set_before_any_code_reads_them() {
    check("8", &[("Early", EARLY), ("Kind", KIND), ("Plain", PLAIN), ("Face", FACE), ("Sub", SUB), ("Stored", STORED)]);
}

#[test]
fn any_subset_of_rewrites_in_any_order_compiles() {
    let path = "src/main/java/Mixed.java";
    let fixture = Fixture::with(&[(path, MIXED), COMPARE], &[], |_| ());
    let file = fixture.workspace.source(0, path).unwrap();
    let mut all = rewrites_of(&fixture.workspace, &file, ALL);
    assert!(all.iter().map(|it| it.kind).unique().count() >= 6);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20 {
        all.shuffle(&mut random);
        let change = applied(&file, &all[..random.random_range(1..=all.len())]);
        assert!(change.splices.is_sorted_by(|a, b| a.range.end <= b.range.start));
        let text = change.text();
        assert!(fixture.workspace.compile(&Variant { changes: vec![change] }).unwrap().is_ok(), "{text}");
    }
    all.retain(|it| it.proved);
    assert_same_behaviour(&fixture, vec![applied(&file, &all)], &["Mixed".to_owned()]);
}

const MIXED: &str = r#"class Mixed {
    static String f(String[] words, StringBuilder out) {
        String blank = "\\s+";
        String all = "";
        Integer count = 0;
        for (String word : words) {
            all += String.format("%s=%s", word.replaceAll(blank, "").replaceAll("a", "b"), count) + count++;
            out.append(count + String.format("%s%s", 1, word.split(blank).length) + word.replaceAll("b+", ""));
            for (char c : word.toCharArray()) {
                all += word.trim().isEmpty() ? c : word.replaceAll("a+", "").trim().replaceAll("^b", "");
            }
            count++;
        }
        return all.replaceAll(blank, " ").replaceAll("1+", "1");
    }
}
"#;

const TABS: &str = r#"|package p;
|
|import java.io.File;
|import java.util.List;
+import java.util.regex.Pattern;
|import java.util.zip.CRC32;
|
|class Tabs {
|
|    /**
|     * Größe.
|     */
|    static final int SIZE = 3; // é
+
+    /**
+     * Pattern for digits.
+     */
+    private static final Pattern DIGITS = Pattern.compile("\\d+");
|
|    static String f(final String s, final int n) {
|        final String dash = s + "-";
-        String all = "";
+        final StringBuilder all = new StringBuilder();
|        for (int i = 0; i < n; i++) {
-            all += dash.replaceAll("\\d+", ""); // €
+            all.append(DIGITS.matcher(dash).replaceAll("")); // €
|        }
-        return all;
+        return all.toString();
|    }
|}
"#;

const CHAIN: &str = r#"|package p;
|
+import java.util.regex.Pattern;
+
|/** Slugs. */
|class Chain {
+    private static final Pattern WHITESPACE = Pattern.compile("\\s+");
+    private static final Pattern TRAILING_DASH = Pattern.compile("-$");
+    private static final Pattern EMAIL_ADDRESS =
+            Pattern.compile("[a-z0-9._%+-]+@[a-z0-9.-]+\\.(com|org|net|edu)");
+
|    static String f(String title) {
-        return title.trim() // outside first
-                .replaceAll("\\s+", "-")
-                .replaceAll("\\.", "")
-                // then the end
-                .replaceAll("-$", "");
+        String text = title.trim(); // outside first
+        text = WHITESPACE.matcher(text).replaceAll("-")
+                .replace(".", "");
+        // then the end
+        return TRAILING_DASH.matcher(text).replaceAll("");
|    }
|
|    static boolean isValidEmailAddress(String s) {
-        return s.matches("[a-z0-9._%+-]+@[a-z0-9.-]+\\.(com|org|net|edu)");
+        return EMAIL_ADDRESS.matcher(s).matches();
|    }
|}
"#;

const NEIGHBOURS: &str = r#"|package p;
|
|import java.util.regex.Pattern;
|
|class Neighbours {
|    static final Pattern nameRegex = Pattern.compile("n+");
+    private static final Pattern digitsRegex = Pattern.compile("\\d+");
+    private static final Pattern cutRegex = Pattern.compile("(.+)=(.+)");
+    private static final Pattern cutHashRegex = Pattern.compile("(.+)#(.+)");
|
|    static int cut(String s) {
-        int numbers = s.split("\\d+").length;
-        return numbers + s.split("(.+)=(.+)").length + s.split("(.+)#(.+)").length;
+        int numbers = digitsRegex.split(s).length;
+        return numbers + cutRegex.split(s).length + cutHashRegex.split(s).length;
|    }
|}
"#;

const CLASH: &str = r#"|package p;
|
|class Clash implements Names {
+    private static final java.util.regex.Pattern DIGITS_PATTERN =
+            java.util.regex.Pattern.compile("\\d+");
+
|    static boolean f(String s) {
-        return s.matches("\\d+");
+        return DIGITS_PATTERN.matcher(s).matches();
|    }
|}
|
|interface Names {
|    int DIGITS = 10;
|
|    class Pattern {
|    }
|}
"#;

const ORPHAN: &str = r#"|package p;
|
|import java.util.List;
-import java.util.Locale;
|
|class Orphan {
|    static String f(int n) {
-        return String.format(Locale.ROOT, "n=%d", n);
+        return "n=" + n;
|    }
|}
"#;

const PADDED: &str = r#"|package p;
|
|class Padded
|{
|  static boolean f( String s )
|  {
-    return s.trim().isEmpty() || s.substring( 0, 1 ).equals( "(" );
+    return trimsToEmpty( s ) || s.charAt( 0 ) == '(';
|  }
+
+  /** Tests whether trimming would leave nothing, without making a copy. */
+  private static boolean trimsToEmpty( String text )
+  {
+    for ( int i = 0; i < text.length(); i++ )
+    {
+      if ( text.charAt( i ) > ' ' )
+      {
+        return false;
+      }
+    }
+    return true;
+  }
|}
"#;

const EARLY: &str = r#"|import java.util.regex.Pattern;
|
|class Early {
|    static final int ONE = 1;
+    private static final Pattern A_RUN = Pattern.compile("a+");
+    private static final Pattern B_RUN = Pattern.compile(Early.B + "+");
|    static final boolean FIRST = f("a");
|    static final Pattern TOO_LATE = Pattern.compile("a+");
|    static final String B = "b";
|
|    static boolean f(String s) {
-        return s.matches("a+") || new Early().new Inner().g(s);
+        return A_RUN.matcher(s).matches() || new Early().new Inner().g(s);
|    }
|
|    class Inner {
|        boolean g(String s) {
-            return s.matches(B + "+");
+            return B_RUN.matcher(s).matches();
|        }
|    }
|}
"#;

const KIND: &str = r#"+import java.util.regex.Pattern;
+
|enum Kind {
|    ONE;
|
|    final boolean plain = f("a");
|
|    static boolean f(String s) {
-        return s.matches("a+");
+        return KindConstants.A_RUN.matcher(s).matches();
|    }
+
+    /** Initialised on first use, apart from the enclosing class. */
+    private static final class KindConstants {
+        private static final Pattern A_RUN = Pattern.compile("a+");
+
+        private KindConstants() {
+        }
+    }
|}
"#;

const PLAIN: &str = r#"|import java.util.regex.*;
|
|enum Plain {
|    ONE("1");
|
+    private static final Pattern A_RUN = Pattern.compile("a+");
+
|    Plain(String text) {
|    }
|
|    static boolean f(String s) {
-        return java.util.stream.Stream.of(s).anyMatch(it -> it.matches("a+"));
+        return java.util.stream.Stream.of(s).anyMatch(it -> A_RUN.matcher(it).matches());
|    }
|}
"#;

const FACE: &str = r#"|import java.util.regex.*;
|
|interface Face {
|    static boolean f(String s) {
-        return s.matches("a+");
+        return FaceConstants.A_RUN.matcher(s).matches();
|    }
+
+    /** Holds what an interface cannot keep private. */
+    final class FaceConstants {
+        private static final Pattern A_RUN = Pattern.compile("a+");
+
+        private FaceConstants() {
+        }
+    }
|}
"#;

const SUB: &str = r#"|import java.util.regex.*;
|
|class Sub extends Base {
|    final boolean plain = f("a");
|
|    static boolean f(String s) {
-        return s.matches("a+");
+        return SubConstants.A_RUN.matcher(s).matches();
|    }
+
+    /** Initialised on first use, apart from the enclosing class. */
+    private static final class SubConstants {
+        private static final Pattern A_RUN = Pattern.compile("a+");
+
+        private SubConstants() {
+        }
+    }
|}
|
|class Base {
|    static final Base DEFAULT = new Sub();
|}
"#;

const STORED: &str = r#"|import java.util.regex.*;
|
|class Stored implements java.io.Serializable {
|    static String f(String s) {
|        long version = java.io.ObjectStreamClass.lookup(Stored.class).getSerialVersionUID();
-        return version + " " + s.matches("a+");
+        return version + " " + StoredConstants.A_RUN.matcher(s).matches();
|    }
+
+    /** Initialised on first use, apart from the enclosing class. */
+    private static final class StoredConstants {
+        private static final Pattern A_RUN = Pattern.compile("a+");
+
+        private StoredConstants() {
+        }
+    }
|}
"#;
