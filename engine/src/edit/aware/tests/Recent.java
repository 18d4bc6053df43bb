package p;

/** Syntax of Java 17. */
record Recent(Object data, int limit) {
    enum Kind { ONE, TWO }

    Recent {
        if (limit < 0) {
            limit = 0;
        }
    }

    int patterns(Object other) {
        var best = limit;
        if (!(other instanceof String text)) {
            return best;
        }
        if (data instanceof Integer number && number > 0) {
            best += number;
        }
        best += text.length();
        return best;
    }

    String arrows(Kind kind, long best) {
        int number = switch (kind) {
            case ONE -> 1;
            case TWO -> {
                best++;
                yield limit;
            }
        };
        String text = "";
        switch (number) {
            case 1 -> text = kind.name();
            case 2 -> throw new IllegalStateException();
            default -> {
                return text;
            }
        }
        return text + best;
    }
}
