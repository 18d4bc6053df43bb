//! All rules on one table of examples, so that one compile serves them.

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{find, independent, kinds};
use crate::edit::Variant;
use crate::edit::rewrite::examples::Example::{self, *};
use crate::edit::rewrite::examples::{applied, check_found};
use crate::evaluate::facts;
use crate::source::measures::keeps_comments;
use crate::testing::Fixture;

const CHANGES: &[Example] = &[
    Proved(
        "static boolean f(int a, double d) { if (!(a < 1) == true) { return !(d < 1); } a++; if (d != 2) { return false; } else { return true; } }",
        "static boolean f(int a, double d) { if (!(a < 1)) { return !(d < 1); } a++; return d == 2; }",
    ),
    Proved(
        "static boolean f(String s) { if (null == s) { return false; } return s.startsWith(\"a\"); }",
        "static boolean f(String s) { return null != s && s.startsWith(\"a\"); }",
    ),
    Proved(
        "static int f(int a, int b) { a = a - (b - 1); return(a * 1) * (b - -a); }",
        "static int f(int a, int b) { a -= b - 1; return a * (b + a); }",
    ),
    Proved(
        "static int f(int a, int b, String s) { int m; if (a < b) { m = b; } else { m = a; } return m + (s == null ? 0 : s.hashCode()); }",
        "static int f(int a, int b, String s) { int m; m = Math.max(a, b); return m + Objects.hashCode(s); }",
    ),
    Proved(
        "static Object f(List<String> l, String s, int[] a) { if (s == null) { throw new NullPointerException(\"s\"); }
           for (int i = 0; i < a.length; i++) { a[i] = 7; } return (l.size() > 0) ^ s.indexOf(\"a\") == -1; }",
        "static Object f(List<String> l, String s, int[] a) { Objects.requireNonNull(s, \"s\");
           Arrays.fill(a, 7); return !l.isEmpty() ^ !s.contains(\"a\"); }",
    ),
    Proved(
        "static Object f(String[] a, List<String> b, Map<String, String> c) { Map<String, String> m = new HashMap<>(c); List<String> l = new ArrayList<String>();
           for (String s : a) { l.add(s); } for (String s : b) { l.add(s); } l.add(m.containsKey(\"a\") ? m.get(\"a\") : \"\"); return l; }",
        "static Object f(String[] a, List<String> b, Map<String, String> c) { Map<String, String> m = new HashMap<>(c); List<String> l = new ArrayList<>();
           Collections.addAll(l, a); l.addAll(b); l.add(m.getOrDefault(\"a\", \"\")); return l; }",
    ),
    Proved(
        "static Object f(String a, String b, long x, long y) { return (a == null ? b == null : a.equals(b)) + \"\" + (x < y ? -1 : x == y ? 0 : 1); }",
        "static Object f(String a, String b, long x, long y) { return Objects.equals(a, b) + \"\" + Long.compare(x, y); }",
    ),
    Proved(
        "static String f(int a) { if (a > 1) { return \"many\"; } else { return \"few\"; } }",
        "static String f(int a) { return a > 1 ? \"many\" : \"few\"; }",
    ),
    Proved(
        "static int f(int[] sizes, String[] a) { List<String> l = Arrays.asList(a); int n = 0; for (int i = 0; i < sizes.length; i++) { n += sizes[i] * sizes[i]; }
           for (int i = 0; i < l.size(); i++) { String s = l.get(i); n += s.length(); }
           Iterator<String> it = l.iterator(); while (it.hasNext()) { final String t = it.next(); n ^= t.hashCode(); } return n; }",
        "static int f(int[] sizes, String[] a) { List<String> l = Arrays.asList(a); int n = 0; for (int size : sizes) { n += size * size; }
           for (String s : l) { n += s.length(); } for (final String t : l) { n ^= t.hashCode(); } return n; }",
    ),
    Proved(
        "static Object f(String s) throws Exception { java.io.Reader r = new java.io.StringReader(s); try { return r.read(); } finally { r.close(); } }",
        "static Object f(String s) throws Exception { try (java.io.Reader r = new java.io.StringReader(s)) { return r.read(); } }",
    ),
    Unproved(
        "int f(String s) throws Exception { java.io.Reader r = null; try { r = new java.io.FileReader(s); return r.read(); } finally { if (r != null) { r.close(); } } }",
        "int f(String s) throws Exception { try (java.io.Reader r = new java.io.FileReader(s)) { return r.read(); } }",
    ),
    Proved(
        "static Object f(String s) { try { return 6 / Integer.parseInt(s); } catch (NumberFormatException e) { return \"\" + e.getClass().getName(); }
           catch (ArithmeticException x) { return \"\" + x.getClass().getName(); } }",
        "static Object f(String s) { try { return 6 / Integer.parseInt(s); } catch (NumberFormatException | ArithmeticException e) { return \"\" + e.getClass().getName(); } }",
    ),
    Proved(
        "static int f(int a, String s) { if (a > 0) { if (s.isEmpty()) { a = 9; } } if (a == 2) { return -1; } if (s == null) { return -1; } return a; }",
        "static int f(int a, String s) { if (a > 0 && s.isEmpty()) { a = 9; } if (a == 2 || s == null) { return -1; } return a; }",
    ),
    Proved(
        "static int f(Object o) { if (!(o instanceof String)) { return -1; } String s = (String) o; return s.length() + s.hashCode(); }",
        "static int f(Object o) { if (!(o instanceof String s)) { return -1; } return s.length() + s.hashCode(); }",
    ),
    Proved(
        "static long f(int a, String s) { int t = a + s.length(); a = t * 2; long result = a; return result; }",
        "static long f(int a, String s) { a = (a + s.length()) * 2; return a; }",
    ),
    Proved(
        "static void f(List<String> l) { l.sort(new Comparator<String>() { @Override public int compare(String a, String b) { return b.compareTo(a); } });
           l.replaceAll(s -> s.trim()); l.removeIf(s -> { return s.isEmpty() || l == null; }); Supplier<List<String>> made = () -> new ArrayList<>(); l.addAll(made.get()); }",
        "static void f(List<String> l) { l.sort((a, b) -> b.compareTo(a));
           l.replaceAll(String::trim); l.removeIf(s -> s.isEmpty() || l == null); Supplier<List<String>> made = ArrayList::new; l.addAll(made.get()); }",
    ),
    Proved(
        "static int g(Object o) { return 1; } static int g(String s) { return s.length(); }
         static void f(List<String> l) { l.sort(new Comparator<Object>() { public int compare(Object a, Object b) { return g(a) - g(b); } }); }",
        "static int g(Object o) { return 1; } static int g(String s) { return s.length(); }
         static void f(List<String> l) { l.sort((Object a, Object b) -> g(a) - g(b)); }",
    ),
    Proved(
        "static void f(int a, StringBuilder b) { int unused = a + 1; int[] all = new int[] {a, a}; b.append(all.length + (int) all[1]); return; }
         private static int never() { return 1; }",
        "static void f(int a, StringBuilder b) { int[] all = {a, a}; b.append(all.length + all[1]); }",
    ),
    Proved(
        "static int f(int a) {\n        if (a < 0) {\n            return 0;\n        } else {\n            a++;\n            return a * a;\n        }\n    }",
        "static int f(int a) { if (a < 0) { return 0; } a++; return a * a; }",
    ),
    Proved(
        "static int span(int from, int to) { return Math.abs(to - from) / 2 + 1; }
         static String tidy(String s) { String text = s.trim().replace('a', 'b'); text += text; return text; }
         static Object f(int a, int b, String c) { String d = c.trim().replace('a', 'b'); d += d; return d + 3 * (Math.abs(a - b) / 2 + 1); }",
        "static int span(int from, int to) { return Math.abs(to - from) / 2 + 1; }
         static String tidy(String s) { String text = s.trim().replace('a', 'b'); text += text; return text; }
         static Object f(int a, int b, String c) { String d = tidy(c); return d + 3 * span(b, a); }",
    ),
    Proved(
        "static void f(StringBuilder out, String name, String other) {
           out.append('<').append(name.trim()); out.append(name.length() * 2 + 1).append(','); out.append(name.toUpperCase()).append(name.indexOf('a') - 1).append('>'); out.reverse();
           out.append('<').append(other.trim()); out.append(other.length() * 2 + 1).append(','); out.append(other.toUpperCase()).append(other.indexOf('a') - 1).append('>'); }",
        "static void f(StringBuilder out, String name, String other) { appendName(out, name); out.reverse(); appendName(out, other); }
         private static void appendName(StringBuilder out, String name) {
           out.append('<').append(name.trim()); out.append(name.length() * 2 + 1).append(','); out.append(name.toUpperCase()).append(name.indexOf('a') - 1).append('>'); }",
    ),
];

const TRAPS: &[&str] = &[
    "Boolean f(Boolean b) { return b ? true : false; }",
    "Boolean f(int a, Boolean b) { if (a > 0) { return true; } return b; }",
    "boolean f(int a) { if (a > 0) { /* yes */ return true; } return false; }",
    "double f(double a, double b, char c, int i, long n) { return (a > b ? a : b) + (a + 0) + (c + 0) + (n - -i); }",
    "int f(int[] a, int i) { a[i++] = a[i++] + 1; return a[i + 0] + a[i + 1]; }",
    "int f(Iterator<Integer> i) { return i.next() + 1 > 0 ? i.next() + 1 : 0; }",
    "Object f(boolean b, int i, double d) { if (b) { return i; } else { return d; } }",
    "static class L extends ArrayDeque<String> { boolean isBare() { return this.size() == 0; } }",
    "static class P { boolean equals(P p) { return true; } } boolean f(P a, P b) { return a == b || a != null && a.equals(b); }",
    "void f(String s) { if (s == null) { throw new NullPointerException(toString()); } }",
    "int f(int[] a) { int n = 0; for (int i = 0; i < a.length; i++) { Arrays.sort(a); n += a[i]; } return n; }",
    "int f(int[] a, int[] b) { int n = 0; for (int i = 0; i < a.length; i++) { b[0]++; n += a[i]; } return n; }",
    "final List<String> l = new ArrayList<>(); void f(List<String> m) { for (int i = 0; i < l.size(); i++) { String s = l.get(i); m.remove(s); m.remove(s); } }",
    "void f(List<String> l) { for (Iterator<String> i = l.iterator(); i.hasNext();) { if (i.next().isEmpty()) { i.remove(); } } }",
    "int f(java.io.Reader in) throws Exception { java.io.Reader r = in; try { return r.read(); } finally { r.close(); } }",
    "int f(String s) throws Exception { java.io.Reader r = new java.io.FileReader(s); try { return r.read(); } catch (Error e) { return r.read(); } finally { r.close(); } }",
    "int g(Error e) { return 1; } int g(Exception e) { return 2; } int f() { try { return f(); } catch (Error e) { return g(e); } catch (Exception e) { return g(e); } }",
    "int f(int a) { if (a > 0) { a--; } if (a > 1) { a--; } if (a > 2) { if (a > 3) { a++; } } else { a--; } return a; }",
    "Runnable f() { return new Runnable() { public void run() { System.out.println(toString()); } }; }",
    "Runnable f() { return new Runnable() { public void run() { System.out.println(this); } }; }",
    "Object f(int a) { IntSupplier s = new IntSupplier() { public int getAsInt() { int a = 1; return a++ + a; } }; return s.getAsInt() + s.getAsInt(); }",
    "Object f() { return new Runnable() { public void run() { } }; }",
    "final int n = hashCode(); IntSupplier s = new IntSupplier() { public int getAsInt() { return later; } }; int later;",
    "void g(Runnable r) { } void g(IntSupplier s) { } void f() { g(() -> { hashCode(); }); g(new Runnable() { public void run() { Math.random(); } }); }",
    "String s; IntSupplier f() { return () -> s.length(); } IntSupplier g(String t) { return () -> t.length(); } Function<Integer, String> h() { return i -> i.toString(); }",
    "int g(long n) { return 1; } int g(int n) { return 2; } int f(int a) { long n = a; return g(n); }",
    "int f(int[] a, int i) { int l = a[++i]; return l + 1; }",
    "static class Padded { int next; byte pad; void f(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; }
       void g(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; out[0] = 1; }
       void h(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; out[1] = 1; }
       void k(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; out[2] = 1; }
       void m(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; out[3] = 1; }
       void n(byte[] out) { out[next++] = pad; out[next++] = pad; out[next++] = pad; out[4] = 1; } }",
    "int n; int g() { return ++n; } int f() { int t = g(); return n + t; } int h() { int t = n; return g() + t; }",
    "Object f(int a) { long n = a; return n; }",
    "Object f() { var l = new ArrayList<String>(); l.add(\"\"); Object o = new ArrayList<String>(l); return l.equals(o) ? o : l; }",
    "private int used() { return 1; } String name = \"used\"; private void readObject(Object in) { } @Deprecated private void marked() { } void f(int[] a) { int x = a[0]; }",
    "int g(int a, int b) { return Math.abs(a - b) / 2 + 1; } int f(int a, int b) { return 2 * (Math.abs(a - b) / 2 + 1); }",
    "static int g(int a, int b) { return (a - b) * (a - b) / 2 + 1; } long f(long a, long b) { return 2 * ((a - b) * (a - b) / 2 + 1); }",
    "int f(int sum, int b) { sum += b * 31 + 7 * b * b; sum ^= b >>> 3 | b << 29; sum -= Math.abs(b - 77) + b % 5; b++;
       sum += b * 31 + 7 * b * b; sum ^= b >>> 3 | b << 29; sum -= Math.abs(b - 77) + b % 5; return sum; }",
];

#[test]
fn examples_change_as_written_and_keep_their_behaviour_in_every_shape() {
    let traps = TRAPS.iter().map(|trap| Trap(trap));
    check_found(&CHANGES.iter().copied().chain(traps).collect_vec(), |workspace, file| {
        let mut found = independent(find(file, &facts(workspace, 0, file).unwrap()));
        assert_eq!(kinds().filter(|kind| found.iter().all(|it| it.kind != *kind)).collect_vec(), ["unused-import"]);
        found.sort_by_key(|it| it.at.start);
        found
    });
}

/// `-` opens a line that goes, and `+` one that comes.
const LAID_OUT: &str = r#"package p;

-import java.io.File;
-import java.io.Reader;
-
import java.util.Comparator;
import java.util.List;
+import java.util.Objects;
import java.util.Set;

/** Not a {@link Set}. */
class A {
-    private static final int UNUSED = 3;
-
    Comparator<String> order(List<String> names) {
-        if (names == null) {
-            throw new NullPointerException();
-        }
+        Objects.requireNonNull(names);
-        return new Comparator<String>() {
-            @Override
-            public int compare(String one, String other) {
-                // Known names first.
-                names.add(one);
-
-                return names.indexOf(other);
-            }
+        return (one, other) -> {
+            // Known names first.
+            names.add(one);
+
+            return names.indexOf(other);
        };
    }

    void count(int[] sizes, List<Integer> out) {
-        for (int i = 0; i < sizes.length; i++) {
-            int size = sizes[i];
+        for (int size : sizes) {
-            if (size > 0) {
-                if (size < 9) {
-                    out.add(size); // Small.
-                }
+            if (size > 0 && size < 9) {
+                out.add(size); // Small.
            }
        }
    }
-
-    private void never() {
-    }
}
"#;

#[test]
fn any_subset_compiles_and_all_follow_the_files_layout() {
    let side = |dropped: char| -> String {
        let lines = LAID_OUT.split_inclusive('\n').filter(|line| !line.starts_with(dropped));
        lines.map(|line| line.trim_start_matches(['+', '-']).replace("    ", "\t").replace('\n', "\r\n")).collect()
    };
    let path = "src/main/java/p/A.java";
    let fixture = Fixture::with(&[(path, &side('+'))], &[], |_| ());
    let file = fixture.workspace.source(0, path).unwrap();
    let mut facts = facts(&fixture.workspace, 0, &file).unwrap();
    let mut all = independent(find(&file, &facts));
    assert_eq!(applied(&file, &all).text(), side('-'));

    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..10 {
        all.shuffle(&mut random);
        let change = applied(&file, &all[..random.random_range(1..all.len())]);
        let text = change.text();
        assert!(keeps_comments(file.text(), &text), "{text}");
        assert!(fixture.workspace.compile(&Variant { changes: vec![change] }).unwrap().is_ok(), "{text}");
    }

    let mut kinds_for = |release| {
        facts.release = release;
        find(&file, &facts).iter().map(|it| it.kind).filter(|it| ["jdk-method", "lambda"].contains(it)).collect_vec()
    };
    assert_eq!([6, 7, 8].map(&mut kinds_for), [&[][..], &["jdk-method"], &["jdk-method", "lambda"]]);
}
