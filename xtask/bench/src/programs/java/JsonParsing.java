package bench;

import java.util.concurrent.Callable;
import org.json.JSONObject;

/** Reads the document that {@link JsonSerialising} writes. */
final class JsonParsing implements Callable<JSONObject> {
    private final String text = new JsonSerialising().call();

    @Override
    public JSONObject call() {
        return new JSONObject(text);
    }
}
