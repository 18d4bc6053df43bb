package bench;

import com.google.gson.Gson;
import java.util.concurrent.Callable;

/** Reads about 100 KB of JSON into objects, and writes them again. */
final class Binding implements Callable<String> {
    private final Gson gson = new Gson();
    private final String text = gson.toJson(Order.some(230));

    @Override
    public String call() {
        return gson.toJson(gson.fromJson(text, Order[].class));
    }
}
