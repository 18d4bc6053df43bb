package dev.ginrs.worker.queries;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The statements of one outermost call into the project, with the lazy loads that follow it. */
final class Call {
    /** One query's part in the call. */
    static final class Part {
        final Query query;
        long count;
        long rows;

        Part(Query query) {
            this.query = query;
        }
    }

    final Object identity;
    /** These are the callers of its last statement. */
    List<Callers.Place> callers;
    private final Map<Query, Part> parts = new LinkedHashMap<>();

    Call(Object identity) {
        this.identity = identity;
    }

    boolean beganWith(Query query) {
        return parts.keySet().stream().findFirst().orElse(null) == query;
    }

    Part add(Query query) {
        Part part = parts.computeIfAbsent(query, Part::new);
        part.count++;
        return part;
    }

    /** A repeated statement is put down to the earlier one whose rows come nearest to its count. */
    void end() {
        List<Part> withRows = new ArrayList<>();
        Map<String, Long> counts = new HashMap<>();
        parts.values().forEach(part -> counts.merge(part.query.family, part.count, Long::sum));
        for (Part part : parts.values()) {
            Query query = part.query;
            if (part.count > 1 && part.count >= query.mostInACall) {
                query.forRowsOf = withRows.stream().filter(earlier -> earlier.rows >= part.count)
                        .min(Comparator.comparing(earlier -> earlier.rows))
                        .map(earlier -> earlier.query.statement).orElse(query.forRowsOf);
            }
            query.mostInACall = Math.max(query.mostInACall, counts.get(query.family));
            if (part.rows > 1) {
                withRows.add(part);
            }
        }
    }
}
