package bench;

import com.ezylang.evalex.BaseException;
import com.ezylang.evalex.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Parses and evaluates 200 formulas with variables. */
final class Evaluating implements Callable<List<Object>> {
    private final Input input = new Input();
    private final List<String> formulas = Input.list(200, this::formula);
    private final List<Double> prices = Input.list(formulas.size(), input::price);

    @Override
    public List<Object> call() throws BaseException {
        List<Object> results = new ArrayList<>();
        for (int index = 0; index < formulas.size(); index++) {
            Expression expression = new Expression(formulas.get(index));
            expression.with("price", prices.get(index)).and("quantity", 1 + index % 12).and("rate", 0.19);
            results.add(expression.evaluate().getNumberValue());
        }
        return results;
    }

    private String formula() {
        String sum = Input.joined(input.between(1, 3), input.oneOf(" + ", " - "), this::term);
        return input.oneOf(sum, sum, "ROUND(" + sum + ", 2)", "MAX(" + sum + ", 0)",
            "IF(quantity > " + input.between(1, 10) + " && price < 250, " + sum + ", price)");
    }

    private String term() {
        return input.oneIn(10) ? "SQRT(" + value() + ")"
            : value() + input.oneOf(" * ", " * ", " / ") + input.oneOf(value(), "(1 + " + value() + ")");
    }

    private String value() {
        return input.oneOf("price", "quantity", "rate", String.valueOf(input.between(1, 100)), "" + input.price());
    }
}
