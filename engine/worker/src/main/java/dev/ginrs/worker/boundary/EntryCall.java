package dev.ginrs.worker.boundary;

import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.ProbedMethods;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.behaviour.inputs.Builder;
import dev.ginrs.worker.behaviour.inputs.ExecutableRef;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Literals;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.runtime.Effects;
import dev.ginrs.worker.runtime.Guard;
import dev.ginrs.worker.runtime.Instrumenter;
import dev.ginrs.worker.runtime.Probes;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One outermost call into the project: the script that ends with it, and what it costs. */
final class EntryCall {
    /** This names the method that is called. */
    final String entry;
    final boolean isPublic;
    /** This includes the time of the probes. */
    final long nanos;
    /** These are the probes of the project's methods that it enters. */
    final Set<Integer> entered;
    private final List<Long> plainTimes = new ArrayList<>();
    private final Script whole;
    private final int step;

    private EntryCall(Script whole, int step, ClassLoader loader, Object[] values, long nanos, Set<Integer> entered)
            throws ReflectiveOperationException {
        this.whole = whole;
        this.step = step;
        this.nanos = nanos;
        this.entered = entered;
        Recipe call = whole.steps.get(step);
        Executable callee = Script.calleeOf(call).in(loader);
        // An object of the project may be called through a type of the JDK.
        Class<?> owner = Script.variablesIn(call).mapToObj(variable -> values[variable]).filter(Objects::nonNull)
                .findFirst().filter(receiver -> Access.isJdk(callee.getDeclaringClass()))
                .<Class<?>>map(Object::getClass).orElse(callee.getDeclaringClass());
        String name = Literals.simpleName(owner.getName());
        entry = (callee instanceof Method ? name + "." + callee.getName() : "new " + name)
                + Stream.of(callee.getParameterTypes()).map(Class::getSimpleName)
                        .collect(Collectors.joining(",", "(", ")"));
        isPublic = Modifier.isPublic(callee.getModifiers() & callee.getDeclaringClass().getModifiers());
    }

    /** Gives a loader whose classes report the methods that are entered. */
    static ClassLoader probedLoader() {
        Session session = Session.current();
        return session.loader(owner -> !session.classes().isMain(owner) ? session.guardedBytes(owner)
                : Instrumenter.guard(session.classBytes(owner),
                        (name, descriptor) -> ProbedMethods.register(new MethodRef(owner, name, descriptor))));
    }

    /** Plays a script up to its first step that fails or reaches outside the heap, and gives its calls so far. */
    static List<EntryCall> in(Script script, ClassLoader probed, Rebuilder rebuilder, long stepLimit) {
        List<EntryCall> calls = new ArrayList<>();
        Builder builder = new Builder(probed, rebuilder, script.length());
        Effects.takeAny();
        Probes.drainInto(new HashMap<>());
        Guard.arm(stepLimit);
        try {
            for (int i = 0; i < script.length(); i++) {
                long nanos = take(script, i, builder);
                Map<Integer, Long> entered = new HashMap<>();
                Probes.drainInto(entered);
                if (Guard.tripped() || Effects.takeAny() != null) {
                    break;
                } else if (Script.calleeOf(script.steps.get(i)) != null && !entered.isEmpty()) {
                    calls.add(new EntryCall(script, i, probed, builder.roots, nanos, entered.keySet()));
                }
            }
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | Error failed) {
            // Calls that fail are not what a program is used for.
        } finally {
            Guard.arm(Long.MAX_VALUE);
        }
        return calls;
    }

    /** Takes calls of one script, in order, and plays that once more as far as the last of them. */
    static void retime(List<EntryCall> calls, ClassLoader plain, Rebuilder rebuilder) {
        Script script = calls.get(0).whole;
        Builder builder = new Builder(plain, rebuilder, script.length());
        int next = 0;
        try {
            for (EntryCall call : calls) {
                for (; next < call.step; next++) {
                    builder.roots[next] = builder.build(script.steps.get(next));
                }
                long nanos = take(script, next++, builder);
                if (Effects.takeAny() != null) {
                    return;
                }
                call.plainTimes.add(nanos);
            }
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException | Error failed) {
            // The rest keep the times that they have.
        }
    }

    /** Returns the time of a step, of which making its inputs is no part. */
    private static long take(Script script, int step, Builder builder)
            throws Unrecordable, ReflectiveOperationException {
        Object[] parts = builder.buildParts(script.steps.get(step));
        long start = System.nanoTime();
        builder.roots[step] = builder.assemble(script.steps.get(step), parts);
        return System.nanoTime() - start;
    }

    /** Gives the median of its later, warm runs without probes, or its time with them if it cannot be timed so. */
    long usualNanos() {
        long[] warm = plainTimes.stream().skip(plainTimes.size() / 2).mapToLong(Long::longValue).sorted().toArray();
        // One or two runs may still be cold, or have met a collection.
        return warm.length > 2 ? warm[warm.length / 2] : plainTimes.stream().reduce(nanos, Math::min);
    }

    ExecutableRef callee() {
        return Script.calleeOf(whole.steps.get(step));
    }

    boolean endsItsScript() {
        return step == whole.length() - 1;
    }

    Script script() {
        return whole.leadingTo(step, earlier -> true);
    }
}
