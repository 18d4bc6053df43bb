package bench;

import info.debatty.java.stringsimilarity.Levenshtein;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Measures how far each of 10 mistyped names is from each of 300 known ones. */
final class Matching implements Callable<List<Double>> {
    private final Input input = new Input();
    private final List<String> known = Input.list(300, input::name);
    private final List<String> typed = Input.list(10, this::mistyped);

    @Override
    public List<Double> call() {
        Levenshtein levenshtein = new Levenshtein();
        List<Double> distances = new ArrayList<>();
        for (String query : typed) {
            for (String name : known) {
                distances.add(levenshtein.distance(query, name));
            }
        }
        return distances;
    }

    private String mistyped() {
        String name = known.get(input.between(0, known.size() - 1));
        int place = input.between(0, name.length() - 1);
        return name.substring(0, place) + input.oneOf("", "e", "nn") + name.substring(place + 1);
    }
}
