package bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

/** Parses a news page of about 80 KB, and lists its title and its headlines' links. */
final class Scraping implements Callable<List<Object>> {
    private final Input input = new Input();
    private final String page = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        + "<title>" + text(4, 8) + "</title>\n<link rel=\"stylesheet\" href=\"/site.css\">\n<style>\n"
        + Input.joined(30, "\n", () -> "." + input.word() + " > a { margin: " + input.between(0, 20) + "px; }")
        + "\n</style>\n<script>\n"
        + Input.joined(30, "\n", () -> "if (page.width < 600) { load('" + input.path() + "'); }")
        + "\n</script>\n</head>\n<body>\n<nav><ul class=\"menu\">\n"
        + Input.joined(60, "\n", () -> "  <li class=\"menu-item\">" + link() + "</li>")
        + "\n</ul></nav>\n<main id=\"news\">\n" + Input.joined(55, "\n", this::article) + "\n</main>\n"
        + "<footer><form action=\"/search\"><input type=\"text\" name=\"q\" required><button>Search</button></form>\n"
        + "<p>&copy; " + input.name() + "</p></footer>\n</body>\n</html>\n";

    @Override
    public List<Object> call() {
        Document document = Jsoup.parse(page, "https://example.org/");
        // The document is in the output so that the digest covers the whole tree. It is printed outside the timing.
        List<Object> output = new ArrayList<>(List.of(document, document.title()));
        for (Element headline : document.select("#news h2 a")) {
            output.add(headline.attr("title"));
            output.add(headline.absUrl("href"));
        }
        return output;
    }

    private String article() {
        return "<!-- " + input.path() + " -->\n<article class=\"story " + input.word() + "\" data-id=\""
            + input.between(1, 99_999) + "\">\n  <h2>" + link() + "</h2>\n  <div class=\"byline\"><span>"
            + input.name() + "</span>&nbsp;<time>" + input.date() + "</time></div>\n  <img src=\"" + input.path()
            + ".jpg\" alt=\"" + text(2, 6) + "\" width=\"320\" height=\"180\">\n"
            + Input.joined(input.between(2, 4), "", this::paragraph) + (input.oneIn(5) ? table() : "") + "</article>";
    }

    private String paragraph() {
        return "  <p>" + text(8, 25) + " " + link() + " " + text(5, 15) + " <b>" + text(1, 3) + "</b>.</p>\n";
    }

    private String table() {
        return "  <table class=\"figures\">\n" + Input.joined(input.between(3, 9), "",
            () -> "    <tr><td>" + text(1, 3) + "</td><td class=\"number\">" + input.price() + "</td></tr>\n")
            + "  </table>\n";
    }

    private String link() {
        return "<a href=\"" + input.path() + "\" title=\"" + text(2, 5) + "\">" + text(1, 5) + "</a>";
    }

    private String text(int least, int most) {
        return input.words(least, most).replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
    }
}
