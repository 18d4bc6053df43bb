//! The same patches of the same method, in a small file and in one of 9,000 lines.

use std::fs;

use anyhow::Result;
use itertools::Itertools;
use tempfile::TempDir;

use super::Bench;
use super::ours::{Sample, Sampled};
use crate::Targets;
use crate::build::Build;

const LINES: usize = 9000;

const POM: &str = "<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId><artifactId>bench</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
</project>";

const START: &str = r#"package bench;

public class Text {
    public static String summarise(String text, int width) {
        if (text == null) {
            return "";
        }
        StringBuilder out = new StringBuilder();
        int words = 0;
        int digits = 0;
        int column = 0;
        boolean inWord = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isWhitespace(c)) {
                inWord = false;
                continue;
            }
            if (!inWord) {
                words++;
                if (column >= width) {
                    out.append('\n');
                    column = 0;
                } else if (column > 0) {
                    out.append(' ');
                    column++;
                }
                c = Character.toUpperCase(c);
                inWord = true;
            }
            if (Character.isDigit(c)) {
                digits++;
                c = '#';
            }
            out.append(c);
            column++;
        }
        out.append('/');
        out.append(words);
        out.append('/');
        out.append(digits);
        return out.toString();
    }
"#;

const OTHER_METHOD: &str = "
    /**
     * Counts the characters above a limit.
     *
     * @param text the text to search, or null
     * @param from where to start
     * @return how many there are
     */
    public static int count$(String text, int from) {
        if (text == null) {
            return 0;
        }
        int count = 0;
        for (int i = from; i < text.length(); i++) {
            if (text.charAt(i) > $) {
                count++;
            }
        }
        return count;
    }
";

const TEST: &str = r#"package bench;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TextTest {
    @Test public void nothing() { assertEquals("", Text.summarise(null, 5)); }
    @Test public void words() { assertEquals("One Two/2/0", Text.summarise("one  two", 9)); }
    @Test public void wraps() { assertEquals("One\nTwo/2/0", Text.summarise("one two", 3)); }
    @Test public void digits() { assertEquals("A# ##/2/3", Text.summarise("a1 23", 9)); }
}
"#;

pub fn measure(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let [small, large] = [project(0)?, project(LINES.div_ceil(OTHER_METHOD.lines().count()))?];
    let sample = |build| Sample::of(build, &bench.arguments.flags).with("--methods", "bench.Text.summarise");
    // Blind edits copy from the whole file, so both files get the patches that were drawn in the small one.
    let drawn = sample(&small).with("--patch-count", bench.arguments.patches).run()?.verdicts()?;
    let distinct = drawn.iter().unique_by(|verdict| &verdict.patch);
    let [small, large] = [sample(&small).replay(distinct.clone())?, sample(&large).replay(distinct)?];
    println!("small file: {small}\nlarge file: {large}");
    let passes =
        |run: &Sampled| run.verdicts().map(|all| all.iter().map(|it| (it.compiled, it.passed())).collect_vec());
    anyhow::ensure!(passes(&small)? == passes(&large)?, "the two files gave different verdicts");
    let times = large.seconds / small.seconds;
    targets.check(times <= 2.0, format!("a variant in {LINES} lines costs {times:.2} times as much"), "at most 2");
    Ok(())
}

fn project(other_methods: usize) -> Result<Build> {
    let others = (0..other_methods).map(|number| OTHER_METHOD.replace('$', &number.to_string())).join("");
    let source = format!("{START}{others}}}\n");
    let folder = TempDir::new()?;
    let files =
        [("pom.xml", POM), ("src/main/java/bench/Text.java", &source), ("src/test/java/bench/TextTest.java", TEST)];
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().expect("it lies in the folder"))?;
        fs::write(path, text)?;
    }
    Build::in_folder(folder)
}
