//! A service whose repository is a mock in every test.

use super::*;
use crate::testing::MOCKITO;

const DESK: &str = r#"package p; import java.util.*;
    public class Desk {
        public interface Books { List<String> by(String author); void lend(Loan loan); }
        public static class Loan { String title; Loan(String title) { this.title = title; } }
        private final Books books;
        public Desk(Books books) { this.books = books; }
        public int lendAll(String author, String note) {
            int count = 0;
            for (String title : books.by(author)) { books.lend(new Loan(title + note)); count += title.length(); }
            return count;
        }
    }"#;

const TEST: &str = r#"package p; import static org.mockito.Mockito.*;
    public class DeskTest {
        @org.junit.Test public void all() {
            Desk.Books books = mock(Desk.Books.class);
            Desk desk = new Desk(books);
            when(books.by("Eliot")).thenReturn(java.util.Arrays.asList("Romola", "Middlemarch"));
            org.junit.Assert.assertEquals(17, desk.lendAll("Eliot", ""));
        }
    }"#;

#[test]
fn a_mock_gives_its_answers_and_what_it_is_given_is_compared() {
    on_bench_with(&[JUNIT_4, MOCKITO].concat(), "Desk", DESK, TEST, |bench| {
        let harmless: Edits = &[("count += title.length()", "count = title.length() + count")];
        assert!(bench.check("lendAll", harmless, true).is_same());
        bench.unchecked("lendAll", harmless, "fixed answers");
        bench.unchecked("lendAll", &[("books.by(author)", "books.by(author + note + 1)")], "Books.by");
        let found = bench.differs("lendAll", &[("count += title", "count = title")]);
        assert_eq!((&*found.original, &*found.variant), ("returns 17", "returns 11"));
        let swapped = bench.prepare(&[("title + note", "note + title")], false);
        let recording = bench.recordings.iter().find(|it| it.target.method.name == "lendAll").unwrap();
        let found = bench.checker.check(&swapped, recording, 1).unwrap();
        assert!(found.is_final && found.behaviour.to_string().contains("Books.lend"), "{found:?}");

        let class = "p.DeskTest".to_owned();
        let tests = [Test { module: 0, id: format!("{class}.all#1"), class, method: "all".into() }];
        let change = bench.prepare(&[("count += title", "count = title")], false);
        let found = bench.checker.check_boundary(0, &change, (&tests, &[]), &[], 1).unwrap().behaviour;
        assert!(matches!(found, Behaviour::Differs(_)), "{found}");
        let found = bench.checker.check_boundary(0, &swapped, (&tests, &[]), &[], 1).unwrap().behaviour;
        assert!(found.to_string().contains("only the variant makes a call of the mocked Books.lend"), "{found}");
    });
}
