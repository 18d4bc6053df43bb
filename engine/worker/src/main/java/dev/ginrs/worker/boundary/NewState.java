package dev.ginrs.worker.boundary;

import dev.ginrs.worker.behaviour.inputs.Builder;
import dev.ginrs.worker.behaviour.inputs.Recipe;
import dev.ginrs.worker.behaviour.run.Checkpoint;
import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Rebuilder;
import dev.ginrs.worker.calls.Snapshotter;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Looks for state that the variant changes where the original changes none. Threads may share whatever the original
 * only reads, so such state must be set once, be confined to a thread, or be guarded.
 */
final class NewState {
    private static final long STEP_LIMIT = 50_000_000;
    private static final int THREADS = 4;
    private static final int REPEATS = 40;
    private static final int MOST_RACES = 24;
    private static final long RACE_SECONDS = 5;
    private static final Pattern GUARDED = Pattern.compile(
            "java\\.(util\\.(concurrent\\..*|Collections\\$Synchronized.*|Hashtable|Vector)|lang\\.ClassValue.*)");

    /** The variant remembers something between calls, in its objects or in static fields. */
    boolean remembers;
    private final ScriptComparison comparison;
    private final Set<String> classes;
    private int races;

    NewState(ScriptComparison comparison, Set<String> classes) {
        this.comparison = comparison;
        this.classes = classes;
    }

    /** Lists the static fields of the changed classes, as far as these have been initialised. */
    static List<Field> staticFields(Set<String> classes, ClassLoader loader) {
        return classes.stream()
                .map(name -> Classes.find(name, loader))
                .filter(type -> type != null && Access.isInitialised(type))
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .filter(field -> Classes.isStatic(field) && !field.isSynthetic())
                .map(Access::open)
                .collect(Collectors.toList());
    }

    /** Returns why the variant is not safe for the threads that could share the original, or null. */
    String problemWith(Script script) throws InterruptedException {
        List<Writes[]> before = new ArrayList<>();
        List<Writes[]> after = new ArrayList<>();
        Run first = watch(comparison.original, script, before);
        Run run = watch(comparison.variant, script, after);
        for (int i = 0; i < Math.min(before.size(), run.steps.size()); i++) {
            // Once a misuse has failed in only one version, the two no longer take the same steps.
            if (i < first.steps.size() && first.steps.get(i).returns != run.steps.get(i).returns) {
                break;
            }
            int step = i;
            Script start = script.keeping(each -> each <= step);
            for (int kind = 0; kind < 2; kind++) {
                Writes old = before.get(i)[kind];
                Writes now = after.get(i)[kind];
                if (!now.any || old.unsafe != null || kind == 1 && old.any) {
                    continue;
                }
                remembers |= !old.any;
                boolean isLocked = kind == 0 ? comparison.takesStaticLock(run) : comparison.takesLock(run);
                if (now.unsafe != null && !isLocked) {
                    return "the edit adds shared mutable state: a call that left "
                            + (kind == 0 ? "static fields" : "its objects") + " as they were now changes " + now.unsafe
                            + " without a lock that guards it, on " + comparison.textOf(start)
                            + " Keep it in a local, a ThreadLocal or a concurrent map";
                }
                // The lock of one object does not guard static state, so each thread then has its own objects.
                boolean isReader = kind == 1;
                if (races++ < MOST_RACES
                        && !agreesOnThreads(comparison.variant, start, isReader)
                        && agreesOnThreads(comparison.original, start, isReader)) {
                    return "from several threads at once, the variant gives varying results on "
                            + comparison.textOf(start);
                }
            }
        }
        return null;
    }

    /** No number of calls is sure to read every entry of a table, so one that both versions have must start alike. */
    String alteredTable(Predicate<Field> constants) {
        Map<String, String> tables = new HashMap<>();
        for (Player player : Arrays.asList(comparison.load(0), comparison.load(1))) {
            ClassLoader loader = player.side.loader;
            for (String name : classes) {
                player.side.watch(STEP_LIMIT, true, seen -> Class.forName(name, true, loader));
            }
            for (Field field : staticFields(classes, loader)) {
                String look = Appearance.of(Access.read(field, null), comparison.boundary);
                if (!constants.test(field)
                        && !look.equals(tables.computeIfAbsent(
                                field.toGenericString()
                                        .replaceFirst("^((public|protected|private|static|final) )*", ""),
                                key -> look))) {
                    return "the edit changes what the static field " + field.getName()
                            + " holds, of which no call is sure to read every part";
                }
            }
        }
        return null;
    }

    /** Returns about how many bytes more the variant's static fields hold than the original's. */
    long retainedBytes() throws Unrecordable {
        Function<Player, Object[]> roots = player -> statics(staticFields(classes, player.side.loader));
        return Math.max(
                0,
                new Checkpoint(roots.apply(comparison.variant)).bytes()
                        - new Checkpoint(roots.apply(comparison.original)).bytes());
    }

    /** Notes for each step what it does to static state, and to the objects of earlier steps. */
    private Run watch(Player player, Script script, List<Writes[]> writes) {
        List<Field> fields = staticFields(classes, player.side.loader);
        return player.play(script, STEP_LIMIT, run -> Collections.emptyList(), (values, step) -> {
            Object[] slots = statics(fields);
            Writes[] both = {new Writes(slots), new Writes(values.clone())};
            step.run();
            System.arraycopy(statics(fields), 0, slots, 0, slots.length);
            both[0].look(slots);
            both[1].look(null);
            writes.add(both);
        });
    }

    private static Object[] statics(List<Field> fields) {
        return fields.stream().map(field -> Access.read(field, null)).toArray();
    }

    /** Takes the last step on several threads. If it only reads, they share its objects; if not, each has its own. */
    private boolean agreesOnThreads(Player player, Script script, boolean sharesObjects) throws InterruptedException {
        Set<String> outcomes = ConcurrentHashMap.newKeySet();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS, work -> {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            return thread;
        });
        try {
            for (int round = 0; round < REPEATS; round++) {
                Builder shared = prepared(player, script);
                List<Callable<Boolean>> calls = new ArrayList<>();
                for (int thread = 0; thread < THREADS; thread++) {
                    Builder builder = sharesObjects ? shared : prepared(player, script);
                    calls.add(() -> outcomes.add(outcome(builder, script.last())));
                }
                if (pool.invokeAll(calls, RACE_SECONDS, TimeUnit.SECONDS).stream().anyMatch(Future::isCancelled)) {
                    return false;
                }
            }
        } finally {
            pool.shutdownNow();
        }
        return outcomes.size() == 1;
    }

    private Builder prepared(Player player, Script script) {
        Builder builder = new Builder(player.side.loader, new Rebuilder(player.side.loader), script.length());
        for (int i = 0; i < script.length() - 1; i++) {
            try {
                builder.roots[i] = builder.build(script.steps.get(i));
            } catch (Unrecordable | ReflectiveOperationException | RuntimeException asBefore) {
                // The step failed in the script's first run too, and the last one does not need it.
            }
        }
        return builder;
    }

    private String outcome(Builder builder, Recipe step) {
        try {
            return Appearance.of(builder.build(step), comparison.boundary);
        } catch (Unrecordable | ReflectiveOperationException | RuntimeException e) {
            return String.valueOf(e instanceof InvocationTargetException ? e.getCause().getClass() : e.getClass());
        }
    }

    /** What one step does to the objects that some roots reach. */
    private static final class Writes {
        boolean any;
        /** This names an object whose change another thread could see half done, or is null. */
        String unsafe;
        private final Checkpoint whole;
        private final Checkpoint unguarded;

        Writes(Object[] roots) throws Unrecordable {
            whole = new Checkpoint((Object) roots);
            unguarded = new Checkpoint(
                    object -> GUARDED.matcher(object.getClass().getName()).matches(), new Object[] {roots});
        }

        /** {@code slots} is the array that stands for static fields, or null. */
        void look(Object[] slots) {
            any = whole.hasChanged();
            unguarded.changes().forEach((object, replaced) -> {
                boolean isOwn = object == slots
                        || !Access.isJdk(object.getClass())
                                && !object.getClass().isArray();
                boolean isFirstUse = replaced.stream().allMatch(old -> old == null || isOwn && isUnset(old));
                boolean isOneWrite = replaced.size() == 1
                        && (isOwn || object instanceof Object[])
                        && !Snapshotter.isBox(replaced.get(0));
                if (replaced.isEmpty() || !isFirstUse && !isOneWrite) {
                    unsafe = object == slots
                            ? "a static field"
                            : "a " + object.getClass().getSimpleName();
                }
            });
        }

        private static boolean isUnset(Object value) {
            return value.equals(false)
                    || value instanceof Number && Arrays.asList(0.0, -1.0).contains(((Number) value).doubleValue());
        }
    }
}
