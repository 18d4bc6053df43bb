package dev.ginrs.worker.boundary;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.Conclusion;
import dev.ginrs.worker.behaviour.Reach;
import dev.ginrs.worker.behaviour.Watchdog;
import dev.ginrs.worker.behaviour.code.Boundary;
import dev.ginrs.worker.behaviour.code.BoundaryRules;
import dev.ginrs.worker.behaviour.code.ChangedCode;
import dev.ginrs.worker.behaviour.code.Evidence;
import dev.ginrs.worker.behaviour.code.Program;
import dev.ginrs.worker.testing.Selection;
import dev.ginrs.worker.testing.TestId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * Sorts rival versions into groups that callers cannot tell apart, and finds calls that tell each group from the first.
 * The JVM is of no use afterwards.
 */
public final class GroupRivals implements Operation {
    private static final int LEAST_AGREEMENTS = 30;
    private static final int MOST_LEADERS = 3;
    private static final long REPLAYING_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Each holds the classes of the same files. */
    private List<Map<String, byte[]>> versions;
    /** These pass on the first version. */
    private List<TestId> tests;
    private long seed;
    /** Each pair is given so much time, half of it in each direction. */
    private long pairMillis;

    private final transient Watchdog watchdog = new Watchdog();
    private final transient List<Integer> leaders = new ArrayList<>();
    private transient List<Program> programs;
    private transient List<Script> seeds;

    /** Returns one for each version after the first. The list ends early where a version got stuck. */
    @Override
    public List<Rival> run(Channel channel) throws Exception {
        List<Rival> rivals = new CopyOnWriteArrayList<>();
        programs = Lists.map(versions, classes -> new Program(classes, Session.current().classes()));
        leaders.add(0);
        watchdog.supervise(() -> {
            for (int version = 1; version < versions.size(); version++) {
                rivals.add(place(version));
            }
            return rivals;
        });
        return rivals;
    }

    private Rival place(int version) {
        Match withFirst = null;
        for (int leader : leaders) {
            Match match = match(leader, version);
            if (match.agrees()) {
                return new Rival(leader, Conclusion.sameAtBoundary(match.agreements), null);
            }
            withFirst = withFirst == null ? match : withFirst;
        }
        if (leaders.size() < MOST_LEADERS) {
            leaders.add(version);
        }
        return withFirst.rival(version);
    }

    /** A comparison passes over the calls on which its first version crashes or hangs, so each takes that place. */
    private Match match(int one, int other) {
        Match forward = new Match(one, other);
        Match backward = forward.comparison.counterexample == null ? new Match(other, one) : forward;
        return backward.comparison.counterexample == null ? forward : backward;
    }

    private final class Match {
        final ScriptComparison comparison;
        final int agreements;
        private final int first;
        private final boolean isSameCode;

        Match(int first, int second) {
            this.first = first;
            ChangedCode code = new ChangedCode(programs.get(first), programs.get(second));
            Boundary boundary = new Boundary(code);
            isSameCode = code.isEmpty();
            if (seeds == null) {
                seeds = new ScriptRecorder(boundary::allows, code.classes(), versions.get(0))
                        .record(Selection.of(tests), CheckBoundary.RECORDING_NANOS);
            }
            List<Evidence> evidence = Evidence.of(code, boundary::isUsed, Collections.emptyList());
            comparison = new ScriptComparison(code, boundary, evidence, new BoundaryRules(code), watchdog);
            comparison.equatesExceptions = true;
            Explorer explorer = new Explorer(code, evidence, comparison, new Random(seed));
            long share = TimeUnit.MILLISECONDS.toNanos(pairMillis) / 2;
            explorer.replay(seeds, (trials, nanos) -> isSameCode || nanos > REPLAYING_NANOS);
            explorer.vary(Reach.MODEST, (trials, nanos) -> isSameCode || nanos > share);
            agreements = explorer.isOpen() && comparison.doubt == null ? explorer.agreements() : 0;
            if (comparison.counterexample != null) {
                // What tells two versions apart often tells the next two apart as well.
                seeds.add(0, comparison.counterexample);
            }
        }

        boolean agrees() {
            return isSameCode || agreements >= LEAST_AGREEMENTS;
        }

        Rival rival(int version) {
            if (comparison.counterexample == null) {
                return new Rival(version, Conclusion.unchecked("too few calls reach the code that differs"), null);
            }
            Counterexample counterexample = new Counterexample(comparison);
            Rival rival = new Rival(version, counterexample.conclude(), counterexample.variantTest());
            rival.isReversed = first == version;
            return rival;
        }
    }

    private static final class Rival {
        /** This is the first version of its group. */
        final int leader;
        /** A leader is compared with the first version, and any other with its leader. */
        final Map<String, Object> behaviour;
        final Conclusion.Test variantTest;
        /** In {@code behaviour}, the rival stands as the original, and the first version as the variant. */
        boolean isReversed;

        Rival(int leader, Conclusion conclusion, Conclusion.Test variantTest) {
            this.leader = leader;
            behaviour = conclusion.fields;
            this.variantTest = variantTest;
        }
    }
}
