package dev.ginrs.worker.generate;

import dev.ginrs.worker.Agent;
import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.runtime.EffectHooks;
import java.lang.instrument.UnmodifiableClassException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Prepares this JVM to run tests of one class, and lists the goals in its code. */
public final class Load implements Operation {
    /** Each member of the class has a goal for a result that is false, zero or empty, and one for any other. */
    static final int SHAPES = 2;
    private static Load current;

    List<ApiMember> members;
    /** Coverage that comes after a clock or chance does not count, so that a seed repeats. */
    boolean repeatable;
    /** This is another version of the class. The last goal is a test that tells the two apart. */
    Map<String, byte[]> variant;
    transient TypeTable types;
    transient int firstShapeGoal;
    final transient BitSet mutants = new BitSet();
    /** Tests run as on another machine, and with another order of sets and of initialisers in each copy. */
    boolean onOtherMachine;
    private List<String> nest;
    private final transient Map<String, byte[]> instrumented = new ConcurrentHashMap<>();

    static Load current() {
        return current;
    }

    @Override
    public List<Goals.Goal> run(Channel channel) throws UnmodifiableClassException {
        DistanceProbes probes = new DistanceProbes();
        for (String name : nest) {
            instrumented.put(name, DistanceProbes.watch(probes.measure(Session.current().classBytes(name))));
        }
        EffectHooks.watchResources(Agent.instrumentation());
        SetOrder.choose(0);
        if (onOtherMachine) {
            OtherMachine.pretend();
        }
        types = new TypeTable(nest.get(0));
        Distances.types = types;
        List<Goals.Goal> goals = probes.goals.all;
        firstShapeGoal = goals.size();
        IntStream.range(0, goals.size()).filter(goal -> goals.get(goal).kind.equals("mutant")).forEach(mutants::set);
        Mutants.infected = new boolean[goals.size()];
        current = this;
        return goals;
    }

    String className() {
        return nest.get(0);
    }

    int differenceGoal() {
        return firstShapeGoal + SHAPES * members.size();
    }

    /** Returns null for a class that is not the project's. */
    byte[] bytes(String name) {
        byte[] original = Session.current().classBytes(name);
        return original == null ? null : instrumented.computeIfAbsent(name, key -> DistanceProbes.watch(original));
    }
}
