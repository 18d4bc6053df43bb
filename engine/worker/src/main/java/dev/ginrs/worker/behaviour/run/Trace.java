package dev.ginrs.worker.behaviour.run;

import dev.ginrs.worker.behaviour.code.Site;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Layout;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the probes saw of one version while it ran one input. */
public final class Trace {
    public static final int FEATURES = 1 << 13;

    private static final int MOST_EFFECTS = 2000;
    private static final int MOST_OPERANDS = 32;
    private static final int LOOKS_FOR_OPERANDS = 2;
    private static final int LOOKS_FOR_A_CHANGE = 16;
    private static final Pattern LOGGING = Pattern.compile("a call of \\w*Log(ger)?\\.");
    private static final Field MATCHER_TEXT = Layout.of(Matcher.class).field("text");

    /** This says how often each place went each way, by hash. */
    public final byte[] features = new byte[FEATURES];
    public final List<Operands> comparisons = new ArrayList<>();
    /** A mock's answers are never varied, so a run with any of these can show a difference, but is no evidence. */
    public final List<String> mockCalls = new ArrayList<>();
    final Thread thread = Thread.currentThread();
    final Statics statics;
    final boolean limitsArrays;
    final List<String> effects = new ArrayList<>();
    Predicate<String> keepsEffect;
    int initialisers;
    String abandoned;
    /** A logger writes the time, and perhaps to standard error. */
    boolean logging;

    private final List<Site> sites;
    private final BitSet[] outcomes;
    private final int[] looks;
    private int changedCalls;
    private int changedHits;
    private boolean changedState;
    private boolean changedInCall;
    private boolean inCall;

    Trace(List<Site> sites, Statics statics, boolean limitsArrays) {
        this.sites = sites;
        this.statics = statics;
        this.limitsArrays = limitsArrays;
        outcomes = new BitSet[sites.size()];
        looks = new int[sites.size()];
    }

    /** What the calls that built the input did is no evidence: their results are not compared. */
    public void beginCall() {
        inCall = true;
        changedInCall = false;
        changedCalls = 0;
    }

    /** Says whether changed code gave something a new value. */
    public boolean changedState() {
        return changedState;
    }

    /** Counts what changed code has been seen to do so far. */
    public int changedHits() {
        return changedHits;
    }

    /** Enters its outcomes into the evidence, and says whether any was new. */
    public boolean witness() {
        boolean isNew = false;
        for (int site = 0; site < outcomes.length && mockCalls.isEmpty(); site++) {
            isNew |= outcomes[site] != null && sites.get(site).witness(outcomes[site]);
        }
        return isNew;
    }

    /** Gives each way that a site went, as a key. */
    public void forEachWay(Consumer<Object> action) {
        for (int index = 0; index < outcomes.length; index++) {
            Site site = sites.get(index);
            if (outcomes[index] != null && site.kind != Site.Kind.REACHED) {
                outcomes[index].stream().forEach(outcome -> action.accept(Arrays.asList(site, outcome)));
            }
        }
    }

    /** Says whether the code did what no run may, such as asking for a huge array. */
    public boolean isAbandoned() {
        return abandoned != null;
    }

    void abandon(String reason) {
        abandoned = reason;
        throw new Abandoned();
    }

    void reached(int site) {
        note(site, 0);
    }

    void compared(long left, long right, int site) {
        int sign = Long.compare(left, right);
        if (site < 0) {
            feature(site, sign);
            return;
        }
        note(site, sites.get(site).compared(sign));
        long distance = sign < 0 ? right - left : left - right;
        if (distance == 0 || distance == 1) {
            note(site, Site.EQUAL + sign);
        }
        approach(site, sign * (Long.SIZE - Long.numberOfLeadingZeros(distance)), left, right);
    }

    void compared(double left, double right, int site) {
        if (Double.isNaN(left) || Double.isNaN(right)) {
            feature(site, Long.SIZE);
            return;
        }
        int sign = left < right ? -1 : left > right ? 1 : 0;
        note(site, sites.get(site).compared(sign));
        if (sign == 0) {
            note(site, Site.EQUAL);
        }
        approach(site, sign * Math.getExponent(left - right) / 2, left, right);
    }

    void selected(int key, int site) {
        if (site < 0) {
            feature(site, key & 0x7f);
            return;
        }
        switched(key, site);
    }

    void stored(Object old, Object value, int site) {
        if (!Values.isSame(old, value)) {
            note(site, 0);
        }
    }

    String entered(Object[] operands, int index) {
        Site site = sites.get(index);
        changedCalls += site.role == Site.Role.CHANGED ? 1 : 0;
        boolean looking = site.kind == Site.Kind.MUTATION && outcomes[index] == null && !isKnown(site)
                && looks[index]++ < LOOKS_FOR_A_CHANGE;
        return looking ? Description.orNull(operands) : null;
    }

    void left(Object result, Object[] operands, Object before, int index) {
        Site site = sites.get(index);
        changedCalls -= site.role == Site.Role.CHANGED ? 1 : 0;
        switch (site.kind) {
            case MUTATION:
                if (isKnown(site) || before != null && !before.equals(Description.orNull(operands))) {
                    note(index, 0);
                }
                break;
            case ANSWER:
                note(index, isPositive(result) ? 1 : 0);
                if (operands.length == 2 && operands[0] instanceof String && operands[1] instanceof String) {
                    remember(index, operands[0], operands[1]);
                }
                break;
            case SWITCH:
                switched(operands[0], index);
                break;
            case TRANSFORMATION:
                for (int i = 0; i < operands.length; i++) {
                    boolean matcher = operands[i] instanceof Matcher;
                    if (!Values.isSame(matcher ? Access.read(MATCHER_TEXT, operands[i]) : operands[i], result)) {
                        note(index, i);
                    }
                }
                break;
            default:
                note(index, 0);
        }
    }

    void effect(String name, Object[] operands) {
        logging = name.contains("Log") && LOGGING.matcher(name).lookingAt();
        if (!keepsEffect.test(name)) {
            return;
        } else if (effects.size() >= MOST_EFFECTS) {
            int summary = effects.hashCode();
            effects.clear();
            effects.add("a long run of effects, with hash " + summary);
        }
        effects.add(operands.length == 0 ? name : name + " with " + Description.ofOperands(operands));
    }

    /** What a mock is given leaves no other trace, so it is described in full. */
    void mockCalled(Method method, Object[] arguments) {
        String given = mockCalls.size() < MOST_EFFECTS ? Description.orNull(arguments) : null;
        if (given == null) {
            abandon("gives its mocks too much to compare");
        }
        String name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
        mockCalls.add("a call of the mocked " + name + " with " + given);
        effects.add(mockCalls.get(mockCalls.size() - 1));
    }

    /** Looking at operands is costly. At the boundary nothing else hangs on a goal that has been met. */
    private boolean isKnown(Site site) {
        return statics == null && !site.isOpen();
    }

    private static boolean isPositive(Object answer) {
        if (answer instanceof Boolean) {
            return (Boolean) answer;
        } else if (answer instanceof Integer) {
            return (Integer) answer >= 0;
        }
        return answer instanceof String[] ? ((String[]) answer).length > 1 : answer != null;
    }

    private void approach(int site, int magnitude, Number left, Number right) {
        features[slot(site, magnitude + 2 * Long.SIZE)] = 1;
        remember(site, left, right);
    }

    private void switched(Object key, int index) {
        Site site = sites.get(index);
        int way = site.cases.indexOf(key);
        note(index, way < 0 ? site.cases.size() : way);
        if (site.isOpen()) {
            remember(index, key, key);
        }
    }

    private void remember(int index, Object left, Object right) {
        Site site = sites.get(index);
        if (inCall && looks[index]++ < LOOKS_FOR_OPERANDS && (comparisons.size() < MOST_OPERANDS || site.isOpen())) {
            comparisons.add(new Operands(left, right, site));
        }
    }

    private void note(int index, int outcome) {
        feature(index, outcome);
        Site site = sites.get(index);
        if (!inCall || site.role == Site.Role.CALLED && changedCalls == 0
                || site.role == Site.Role.DOWNSTREAM && !changedInCall) {
            return;
        }
        if (outcomes[index] == null) {
            outcomes[index] = new BitSet();
        }
        outcomes[index].set(outcome);
        changedHits += site.role == Site.Role.CHANGED ? 1 : 0;
        changedInCall |= site.writes && site.role == Site.Role.CHANGED;
        changedState |= changedInCall;
    }

    private void feature(int site, int outcome) {
        int slot = slot(site, outcome);
        if (features[slot] < Byte.MAX_VALUE) {
            features[slot]++;
        }
    }

    /** Going the same way counts anew in the call itself, and again once changed code has changed something. */
    private int slot(int site, int outcome) {
        int phase = !inCall ? 0 : changedState ? 1 : 2;
        return ((site * 1021 + outcome) * 3 + phase) * 0x9E3779B9 >>> Integer.numberOfLeadingZeros(FEATURES - 1);
    }

    private static final class Abandoned extends Error {
        Abandoned() {
            super("gin gave up on this input", null, false, false);
        }
    }
}
