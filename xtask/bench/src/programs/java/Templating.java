package bench;

import com.samskivert.mustache.Mustache;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Compiles the template of a page, and fills it with 100 orders. */
final class Templating implements Callable<String> {
    private static final String TEMPLATE = String.join("\n",
        "<html>",
        "<head><title>{{title}}</title></head>",
        "<body>",
        "<h1>{{title}} for {{user.name}}</h1>",
        "{{! Each order has a table of its own. }}",
        "{{#orders}}",
        "<section id=\"order-{{id}}\">",
        "  <h2><a href=\"mailto:{{email}}\">{{customer}}</a>, {{placed}}</h2>",
        "  <p>{{#paid}}Paid{{/paid}}{{^paid}}To be paid in {{currency}}{{/paid}}</p>",
        "  {{#note}}<blockquote>{{.}}</blockquote>{{/note}}",
        "  <table>",
        "  {{#items}}",
        "    <tr><td><a href=\"{{{link}}}\">{{title}}</a></td><td>{{quantity}}</td><td>{{price}}</td></tr>",
        "  {{/items}}",
        "  </table>",
        "</section>",
        "{{/orders}}",
        "</body>",
        "</html>");

    private final List<Order> orders = Order.some(100);
    private final Map<String, Object> data =
        Map.of("title", "Orders", "currency", "euros", "user", Map.of("name", new Input().name()), "orders", orders);

    @Override
    public String call() {
        return Mustache.compiler().compile(TEMPLATE).execute(data);
    }
}
