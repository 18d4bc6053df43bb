package dev.ginrs.worker.queries;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How often one method caused one shape of statement. The engine reads it as {@code profile::Query}. */
public final class Query {
    final String statement;
    /** These are the project's methods on its commonest stack, the innermost first. */
    List<Callers.Place> callers;
    /** A batch counts once here. */
    long count;
    long batches;
    long batched;
    long rows;
    long mostInACall;
    /** It was repeated for the rows of this statement, or this is null. */
    String forRowsOf;
    /** This is the same for one statement of a method and of its lambdas. */
    final transient String family;
    private final transient Map<List<Callers.Place>, Long> stacks = new HashMap<>();

    Query(String statement, String sender) {
        this.statement = statement;
        family = sender + " " + statement;
    }

    void add(List<Callers.Place> stack) {
        count++;
        if (stacks.merge(stack, 1L, Long::sum) > stacks.getOrDefault(callers, 0L)) {
            callers = stack;
        }
    }
}
