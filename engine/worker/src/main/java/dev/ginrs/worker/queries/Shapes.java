package dev.ginrs.worker.queries;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes every value out of a statement. Where dialects disagree on what is a value, it takes out more. */
final class Shapes {
    private static final int LONGEST = 1000;
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_$]*+");
    private static final Pattern NUMBER = Pattern.compile("\\$?\\.?\\d[\\w.]*+");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$\\w*+\\$");
    private static final Pattern QUOTED_NAME = Pattern.compile("\"[\\p{L}\\p{N}_$]++\"");
    private static final Pattern BEFORE_NAME = Pattern.compile("(?i)(\\.|\\b(from|join|into|update) )$");
    private static final Pattern ON_DATA =
            Pattern.compile("(?i)[({?= ]*(select|insert|update|delete|merge|upsert|replace|with|values|call)\\b.*");
    private static final Pattern COMMAND = Pattern.compile("(?i)\\p{L}+( (table|index|sequence|view|schema)\\b)?");
    private static final Pattern LIST = Pattern.compile("-?\\?(, ?-?\\?)++");
    private static final Pattern ROWS = Pattern.compile("(\\([^()]*+\\))(, ?\\1)++");

    private final String sql;
    private final StringBuilder shape = new StringBuilder();
    private int at;

    private Shapes(String sql) {
        this.sql = sql;
    }

    /** A statement that defines or sets something may hold a password in no quotes, so only its kind is kept. */
    static String of(String sql) {
        Shapes scanner = new Shapes(sql);
        while (scanner.at < sql.length()) {
            scanner.step();
        }
        String shape = "";
        for (String part : scanner.shape.toString().split(";")) {
            Matcher command = COMMAND.matcher(part.trim());
            String kept = ON_DATA.matcher(part).matches() ? part.trim()
                    : command.lookingAt() ? command.group().toLowerCase(Locale.ROOT) : "";
            shape = shape.isEmpty() ? kept : kept.isEmpty() || shape.length() > LONGEST ? shape : shape + "; " + kept;
        }
        shape = ROWS.matcher(LIST.matcher(shape).replaceAll("?")).replaceAll("$1");
        return shape.length() <= LONGEST ? shape
                : shape.substring(0, LONGEST / 4) + " ... " + shape.substring(shape.length() - 3 * LONGEST / 4);
    }

    private void step() {
        char next = sql.charAt(at);
        if (Character.isWhitespace(next)) {
            skipTo(at + 1, " ");
        } else if (sql.startsWith("--", at) || next == '#' && !sql.startsWith("#>", at)) {
            skipTo(after("\n", at), " ");
        } else if (sql.startsWith("/*", at)) {
            // Some dialects let comments nest.
            int end = after("*/", at + 2);
            skipTo(sql.substring(at + 2, end).contains("/*") ? sql.lastIndexOf("*/") + 2 : end, " ");
        } else if (next == '"' && isQuotedName()) {
            keep(QUOTED_NAME);
        } else if (next == '\'' || next == '"') {
            skipTo(endOfString(next), "?");
        } else if (next == '$' && lookingAt(DOLLAR_QUOTE) != null) {
            String quote = lookingAt(DOLLAR_QUOTE);
            skipTo(after(quote, at + quote.length()), "?");
        } else if (lookingAt(NUMBER) != null) {
            skipTo(at + lookingAt(NUMBER).length(), "?");
        } else if (lookingAt(WORD) != null) {
            String word = lookingAt(WORD);
            boolean isOracleQuote = word.matches("(?i)n?q") && sql.startsWith("'", at + word.length());
            skipTo(isOracleQuote ? sql.lastIndexOf('\'') + 1 : at + word.length(),
                    isOracleQuote || word.matches("(?i)true|false") ? "?" : word);
        } else {
            skipTo(at + 1, String.valueOf(next));
        }
    }

    /** To MySQL, what stands in double quotes is a string. */
    private boolean isQuotedName() {
        String name = lookingAt(QUOTED_NAME);
        return name != null && (sql.startsWith(".", at + name.length())
                || BEFORE_NAME.matcher(shape.substring(Math.max(0, shape.length() - 8))).find());
    }

    /** A backslash before a quote escapes it in some dialects only, so all up to the last quote is then one value. */
    private int endOfString(char quote) {
        int end = at;
        while (end < sql.length() && sql.charAt(end) == quote) {
            end = after(String.valueOf(quote), end + 1);
            if (sql.charAt(Math.max(0, end - 2)) == '\\') {
                return Math.max(end, Math.max(sql.lastIndexOf('\''), sql.lastIndexOf('"')) + 1);
            }
        }
        return end;
    }

    private int after(String closing, int from) {
        int found = sql.indexOf(closing, from);
        return found < 0 ? sql.length() : found + closing.length();
    }

    private String lookingAt(Pattern pattern) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        return matcher.lookingAt() ? matcher.group() : null;
    }

    private void keep(Pattern pattern) {
        skipTo(at + lookingAt(pattern).length(), lookingAt(pattern));
    }

    private void skipTo(int end, String text) {
        boolean isSpare = text.equals(" ") && (shape.length() == 0 || shape.charAt(shape.length() - 1) == ' ');
        shape.append(isSpare ? "" : text);
        at = end > at ? end : sql.length();
    }
}
