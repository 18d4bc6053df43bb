package bench;

import java.util.concurrent.Callable;
import org.json.JSONArray;
import org.json.JSONObject;

/** Writes a document of about 100 KB. */
final class JsonSerialising implements Callable<String> {
    private final JSONObject document = new JSONObject();

    JsonSerialising() {
        for (Order order : Order.some(230)) {
            JSONArray items = new JSONArray();
            for (Order.Item item : order.items) {
                items.put(new JSONObject().put("title", item.title).put("link", item.link)
                    .put("quantity", item.quantity).put("price", item.price));
            }
            JSONObject customer = new JSONObject().put("name", order.customer).put("email", order.email);
            document.append("orders", new JSONObject().put("id", order.id).put("customer", customer)
                .put("placed", order.placed).put("paid", order.paid).put("items", items)
                .put("note", order.note == null ? JSONObject.NULL : order.note));
        }
    }

    @Override
    public String call() {
        return document.toString();
    }
}
