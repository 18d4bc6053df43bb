package bench;

import com.github.difflib.text.DiffRow;
import com.github.difflib.text.DiffRowGenerator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Shows, word by word, how a text of 1,000 lines was revised. */
final class Diffing implements Callable<List<DiffRow>> {
    private final List<String> original;
    private final List<String> revised = new ArrayList<>();

    Diffing() {
        Input input = new Input();
        original = Input.list(1000, () -> input.oneIn(8) ? "" : input.sentence());
        for (String line : original) {
            if (input.oneIn(50)) {
                revised.addAll(Input.list(input.between(1, 4), input::sentence));
            }
            if (input.oneIn(10)) {
                List<String> words = new ArrayList<>(List.of(line.split(" ")));
                words.set(input.between(0, words.size() - 1), input.words(1, 3));
                revised.add(String.join(" ", words));
            } else if (!input.oneIn(40)) {
                revised.add(line);
            }
        }
    }

    @Override
    public List<DiffRow> call() {
        DiffRowGenerator generator = DiffRowGenerator.create().showInlineDiffs(true).mergeOriginalRevised(true)
            .inlineDiffByWord(true).oldTag(opens -> "~").newTag(opens -> "**").build();
        return generator.generateDiffRows(original, revised);
    }
}
