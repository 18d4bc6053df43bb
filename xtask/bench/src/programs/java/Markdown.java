package bench;

import java.util.concurrent.Callable;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Renders a manual of about 100 KB as HTML. */
final class Markdown implements Callable<String> {
    private final Input input = new Input();
    private final String manual = Input.joined(80, "", this::section);

    @Override
    public String call() {
        return HtmlRenderer.builder().build().render(Parser.builder().build().parse(manual));
    }

    private String section() {
        return input.oneOf("## ", "### ") + input.words(2, 6) + "\n\n"
            + Input.joined(input.between(2, 6), "", () -> block() + "\n\n");
    }

    private String block() {
        int lines = input.between(2, 5);
        switch (input.between(1, 10)) {
            case 1:
                return "```java\n" + Input.joined(lines, "", () -> input.word() + ".add(\"" + input.word() + "\");\n")
                    + "```";
            case 2:
                return Input.joined(lines, "\n", () -> input.oneOf("- ", "- ", "  - ") + line());
            case 3:
                return Input.joined(lines, "\n", () -> "1. " + line());
            case 4:
                return "> " + line();
            default:
                return Input.joined(lines, "\n", this::line);
        }
    }

    private String line() {
        String words = input.words(1, 3);
        String link = "[" + words + "](" + input.path() + ")";
        return input.sentence() + " " + input.oneOf("*" + words + "*", "**" + words + "**", "`" + words + "`", link,
            words, words);
    }
}
