package dev.ginrs.worker.generate;

import dev.ginrs.worker.calls.Access;
import dev.ginrs.worker.calls.Digest;
import dev.ginrs.worker.calls.Layout;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The constants and singletons that one test holds. To change one would change what other tests see. */
class SharedObjects {
    /** This is for runs of another version of the class, which tell nothing about the original's objects. */
    static final SharedObjects UNWATCHED = new SharedObjects() {
        @Override
        boolean allow(int index, ApiMember member, Object[] arguments) {
            return true;
        }

        @Override
        void note(int index, ApiMember member, Object[] variables, int position) {
        }
    };

    /** All three are indexed by the member's number. */
    private static final Map<Integer, WeakReference<Object>> LAST_RESULTS = new HashMap<>();
    private static final BitSet GIVES_SHARED = new BitSet();
    private static final BitSet CHANGES_SHARED = new BitSet();

    private final Set<Object> held = Collections.newSetFromMap(new IdentityHashMap<>());
    private Object[] atRisk = {};
    private long digest;

    /** Returns false if the call is known to change what it is given. A second such call might change nothing more. */
    boolean allow(int index, ApiMember member, Object[] arguments) {
        atRisk = IntStream.range(0, arguments.length)
                .filter(at -> held.contains(arguments[at]) || arguments[at] instanceof Enum)
                .filter(at -> isContainer(arguments[at]) || at == 0 && mayChangeReceiver(member))
                .mapToObj(at -> arguments[at]).toArray();
        digest = digest();
        return atRisk.length == 0 || !CHANGES_SHARED.get(index);
    }

    /** Says whether the call that was last allowed changed any. */
    boolean wereChanged(int index) {
        boolean changed = digest() != digest;
        if (changed) {
            CHANGES_SHARED.set(index);
        }
        return changed;
    }

    /** A member that has given two tests the same object is taken always to give a shared one. */
    void note(int index, ApiMember member, Object[] variables, int position) {
        Object result = variables[position];
        if (result == null || Arrays.stream(variables, 0, position).anyMatch(earlier -> earlier == result)) {
            return;
        }
        WeakReference<Object> last = LAST_RESULTS.put(index, new WeakReference<>(result));
        if (member.kind.equals("field") || last != null && last.get() == result) {
            GIVES_SHARED.set(index);
        }
        if (GIVES_SHARED.get(index)) {
            held.add(result);
        }
    }

    private long digest() {
        return atRisk.length == 0 ? 0 : Digest.of(Stream.of(atRisk).map(SharedObjects::state).toArray());
    }

    private static Object state(Object object) {
        if (!(object instanceof Enum)) {
            return object;
        }
        return Layout.of(object.getClass()).fields().stream().filter(field -> field.getDeclaringClass() != Enum.class)
                .map(field -> Access.read(field, object)).toArray();
    }

    private static boolean isContainer(Object object) {
        return object.getClass().isArray() || object instanceof Collection || object instanceof Map
                || object instanceof Appendable;
    }

    /** Any other method that changes its receiver is taken to keep a cache. */
    private static boolean mayChangeReceiver(ApiMember member) {
        return member.kind.equals("instance") && (member.result == null || member.owner.equals(member.result.name)
                || ClassFiles.CHANGES.matcher(member.name).matches());
    }
}
