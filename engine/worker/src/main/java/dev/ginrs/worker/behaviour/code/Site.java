package dev.ginrs.worker.behaviour.code;

import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.VarInsnNode;

/** An instruction, with the ways in which the inputs must have made it go. */
public final class Site {
    /** When an outcome counts. */
    public enum Role {
        /** The edit changed it: always. */
        CHANGED,
        /** It decides whether changed code runs, or supplies its values: always. */
        INVOLVED,
        /** It is in a method that only one version calls from here: during such a call. */
        CALLED,
        /** It reads what changed code wrote: once that code has changed something. */
        DOWNSTREAM
    }

    public enum Kind {
        /** Outcome 0 is that it ran. */
        REACHED,
        /** A comparison of numbers or references; see {@link #compared}. */
        COMPARISON,
        /** One outcome for each case, and then the default. */
        SWITCH,
        /** Outcome 0 is that it replaced a value with another. */
        STORE,
        /** A call whose result is not used. Outcome 0 is that it changed one of its operands. */
        MUTATION,
        /** Outcome {@code i} is that the result was not operand {@code i}. */
        TRANSFORMATION,
        /** Outcome 1 is true, a non-negative index, an object or a real split; 0 is the opposite. */
        ANSWER
    }

    public static final int HOLDS = 0;
    public static final int FAILS = 1;
    public static final int JUST_BELOW = 2;
    public static final int EQUAL = 3;
    public static final int JUST_ABOVE = 4;

    public final Kind kind;
    public Role role;
    /** For a comparison: the jump, from {@code IFEQ} to {@code IFLE}, that tests its operands' difference. */
    public int condition;
    public List<?> cases = Collections.emptyList();
    /** Whether running it gives a variable or an object a value. */
    public boolean writes;

    /** This names its version and its method. */
    private final String home;
    /** By outcome, each completing "no input ...". */
    final Map<Integer, String> wanted = new TreeMap<>();
    final Statement statement;
    private final BitSet seen = new BitSet();
    private final BitSet unseen = new BitSet();
    private final BitSet required = new BitSet();

    Site(Kind kind, Role role, Statement statement, String version) {
        this.statement = statement;
        this.kind = kind;
        this.role = role;
        home = version + " (" + statement.body + ")";
    }

    /** Lists the lines of some sites, method by method. */
    static String places(Stream<Site> sites) {
        Map<String, Set<Integer>> lines = new LinkedHashMap<>();
        sites.forEach(site -> lines.computeIfAbsent(site.home, key -> new TreeSet<>()).add(site.statement.line));
        return lines.entrySet().stream()
                .map(home -> home.getValue().stream().map(String::valueOf).collect(Collectors.joining(
                        ", ", home.getValue().size() == 1 ? "at line " : "at lines ", " of " + home.getKey())))
                .collect(Collectors.joining(" and "));
    }

    /** {@link #HOLDS} or {@link #FAILS}, given the sign of the operands' difference. */
    public int compared(int sign) {
        boolean[] holds = {sign == 0, sign != 0, sign < 0, sign >= 0, sign > 0, sign <= 0};
        return holds[condition - Opcodes.IFEQ] ? HOLDS : FAILS;
    }

    /** Notes an outcome. Call it only for an input on which both versions were seen to do the same. */
    public boolean witness(BitSet outcomes) {
        boolean isNew = unseen.intersects(outcomes);
        seen.or(outcomes);
        unseen.andNot(outcomes);
        return isNew;
    }

    /** Says whether some wanted outcome is still to be seen. */
    public boolean isOpen() {
        return !unseen.isEmpty();
    }

    /** Lists the labels of a switch that no input has had. */
    public List<Object> unseenCases() {
        return unseen().filter(outcome -> outcome < cases.size()).map(cases::get).collect(Collectors.toList());
    }

    /** Streams the wanted outcomes that no input has given yet. */
    Stream<Integer> unseen() {
        return unseen.stream().boxed();
    }

    /** Says whether an outcome stands for code that runs, and not for a nicety of the values that it works on. */
    boolean isWay(int outcome) {
        // A loop may always end by a break or a return. What lies in it and after it has goals of its own.
        return kind == Kind.SWITCH || kind == Kind.COMPARISON && outcome <= FAILS && !statement.headsLoop()
                || !wasSeen();
    }

    /** Says whether an outcome is a way through changed code, or to an exception. */
    boolean isPath(int outcome) {
        return isWay(outcome) && (role == Role.CHANGED || statement.has(insn -> insn.getOpcode() == Opcodes.ATHROW));
    }

    /** This is equal for an outcome of code that has only moved, whatever its variables are now called. */
    String shape(int outcome) {
        return statement.instructions.stream()
                .filter(insn -> !(insn instanceof VarInsnNode))
                .map(insn -> insn.getOpcode()
                        + Instructions.names(insn).replaceFirst("^[^.]*", "")
                        + Instructions.constants(insn))
                .collect(Collectors.joining(";", kind + " " + outcome + " ", ""));
    }

    boolean wasSeen() {
        return !seen.isEmpty();
    }

    Site want(int outcome, String what) {
        wanted.put(outcome, what);
        unseen.set(outcome);
        return this;
    }

    Site wantingNothing() {
        unseen.clear();
        return this;
    }

    /** The check that asks for an outcome may have had another role for this site, and so more goals. */
    void require(int outcome) {
        want(outcome, wanted.getOrDefault(outcome, "lay on each side of the very edge of the comparison"));
        required.set(outcome);
    }

    boolean isRequired(int outcome) {
        return required.get(outcome);
    }

    Stream<String> missing() {
        return unseen().map(this::missing);
    }

    String missing(int outcome) {
        return "no input " + wanted.get(outcome) + " " + places(Stream.of(this));
    }
}
