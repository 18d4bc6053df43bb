package dev.ginrs.worker.queries;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Charges each statement to a method and to a call, until a test ends. */
final class Ledger {
    private static final Pattern LOADS_LAZILY = Pattern.compile(
            "org\\.hibernate\\.(collection|proxy|bytecode\\.enhance)\\..*"
            + "|org\\.eclipse\\.persistence\\..*[iI]ndirect.*");

    private final Callers places = new Callers();
    private final Map<List<String>, Query> queries = new LinkedHashMap<>();
    private final Map<Thread, Call> calls = new HashMap<>();

    /** {@code outermost} identifies the outermost call of the project that is under way, or is 0. */
    Call.Part add(String statement, StackTraceElement[] stack, long outermost) {
        Call call = calls.get(Thread.currentThread());
        // A view or a test may walk an entity's collection long after the method that fetched the entity has returned.
        boolean isLazy = call != null && !call.callers.isEmpty()
                && Arrays.stream(stack).anyMatch(frame -> LOADS_LAZILY.matcher(frame.getClassName()).matches());
        List<Callers.Place> callers = places.on(stack);
        callers = isLazy && callers.isEmpty() ? call.callers : callers;
        String method = callers.isEmpty() ? "" : chargedOf(callers).key();
        String sender = callers.isEmpty() ? "" : chargedOf(callers).sourceName();
        Query query = queries.computeIfAbsent(Arrays.asList(method, statement), key -> new Query(statement, sender));
        // No counter lies in a proxy, so there only a return to the first statement shows that a new call has begun.
        Object identity = outermost == 0 ? method : outermost;
        if (!isLazy && (call == null || !call.identity.equals(identity) || outermost == 0 && call.beganWith(query))) {
            if (call != null) {
                call.end();
            }
            call = new Call(identity);
            calls.put(Thread.currentThread(), call);
        }
        call.callers = callers;
        query.add(callers);
        return call.add(query);
    }

    List<Query> take() {
        calls.values().forEach(Call::end);
        calls.clear();
        List<Query> all = queries.isEmpty() ? Collections.emptyList() : new ArrayList<>(queries.values());
        queries.clear();
        return all;
    }

    /** A line of the project's own goes before a proxy. */
    private static Callers.Place chargedOf(List<Callers.Place> callers) {
        return callers.stream().filter(place -> place.line > 0).findFirst().orElse(callers.get(0));
    }
}
