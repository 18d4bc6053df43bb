use super::RULE;
use crate::edit::rewrite::examples::{COMPARE, Example::*, applied, assert_same_behaviour, check, rewrites_of};
use crate::testing::Fixture;

#[test]
fn traps() {
    check(
        &RULE,
        &[
            Trap("Object f(String s) { return new java.io.StringReader(s); }"),
            Trap("Object f(String s) { return new java.io.BufferedReader(new java.io.StringReader(s)); }"),
            Trap("void g(java.io.StringReader r) { } void f(String s) { g(new java.io.StringReader(s)); }"),
            Trap("void g(Object r) { } void f(String s) { g(new java.io.StringReader(s)); }"),
            Trap(
                "boolean g(java.io.Reader r) { return r instanceof java.io.StringReader; }
                 void f(String s) { g(new java.io.StringReader(s)); }",
            ),
            Trap(
                "void g(java.io.Reader r) { }
                 Runnable f(String s) { java.io.Reader r = new java.io.StringReader(s); return () -> g(r); }",
            ),
            Trap(
                "void g(java.io.Writer w) { }
                 Object f() { java.io.StringWriter w = new java.io.StringWriter(); g(w); return w.getBuffer(); }",
            ),
        ],
    );
}

const STREAMS: &str = r#"import java.io.*;
import java.util.*;

class Streams {
    private final Reader in;

    Streams(Reader in) { this.in = in; }

    Streams(String text) { this(new StringReader(text)); }

    static int f(String text) throws IOException {
        StringReader in = new StringReader(text);
        return in.read() + in.read();
    }

    static Object f(String text, long seed) {
        StringWriter out = new StringWriter();
        Streams streams = new Streams(text);
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        List<Object> seen = new ArrayList<>();
        for (int step = 0; step < 40; step++) {
            int[] numbers = {-1, 0, 0, 1, 1, 2, 3, 4, 5, Integer.MAX_VALUE, Integer.MIN_VALUE};
            int a = numbers[random.nextInt(numbers.length)], b = numbers[random.nextInt(numbers.length)];
            char[] buffer = a >= 0 && random.nextInt(9) == 0 ? null : "....".toCharArray();
            try {
                seen.add(streams.step(out, random.nextInt(step < 30 ? 15 : 16), buffer, a, b));
            } catch (IOException | RuntimeException e) {
                seen.add(e.getClass());
            }
            seen.add(Arrays.toString(buffer));
        }
        return seen + out.toString();
    }

    Object step(Writer out, int kind, char[] buffer, int a, int b) throws IOException {
        String text = buffer == null ? null : "text";
        switch (kind) {
            case 0: return in.read();
            case 1: return in.read(buffer, a, b);
            case 2: return in.read(buffer);
            case 3: return in.skip(a);
            case 4: return in.ready() && in.markSupported();
            case 5: in.mark(a); break;
            case 6: in.reset(); break;
            case 7: out.write(a); break;
            case 8: out.write(buffer, a, b); break;
            case 9: out.write(buffer); break;
            case 10: out.write(text); break;
            case 11: out.write(text, a, b); break;
            case 12: out.append(text).append('.'); break;
            case 13: out.append(text, a, b); break;
            case 14: out.flush(); out.close(); break;
            default: in.close();
        }
        return out.toString();
    }
}
"#;

#[test]
fn the_classes_do_what_those_of_the_jdk_do() {
    let path = "src/main/java/Streams.java";
    let fixture = Fixture::with(&[(path, STREAMS), COMPARE], &[], |_| ());
    let file = fixture.workspace.source(0, path).unwrap();
    let found = rewrites_of(&fixture.workspace, &file, &[&RULE]);
    assert_eq!(found.iter().map(|it| it.proved).collect::<Vec<_>>(), [false, true, false]);
    let change = applied(&file, &found);
    assert!(
        !change.text().contains(" StringReader")
            && !change.text().contains(" StringWriter out")
            && !change.text().contains("= new StringWriter")
    );
    assert_same_behaviour(&fixture, vec![change], &["Streams".to_owned()]);
}
