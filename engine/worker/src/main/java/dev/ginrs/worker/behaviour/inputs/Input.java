package dev.ginrs.worker.behaviour.inputs;

import dev.ginrs.worker.Lists;
import dev.ginrs.worker.behaviour.run.Arrangement;
import dev.ginrs.worker.behaviour.run.Side;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Unrecordable;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** One call to try, and what happens before it. */
public final class Input implements Arrangement {
    /** These are calls of public static methods, which may fill a cache or set an option. */
    final List<Recipe> prelude;
    /** This is the receiver, or null, and then the arguments. */
    final List<Recipe> roots;
    final JvmDefault setting;

    Input(List<Recipe> prelude, List<Recipe> roots, JvmDefault setting) {
        this.prelude = prelude;
        this.roots = roots;
        this.setting = setting;
    }

    Input(List<Recipe> roots) {
        this(Collections.emptyList(), roots, JvmDefault.NONE);
    }

    Input withRoot(int index, Recipe root) {
        return new Input(prelude, Lists.with(roots, index, root), setting);
    }

    Input withPrelude(List<Recipe> calls) {
        return new Input(calls, roots, setting);
    }

    /** Says whether it is a call just as a test made it. */
    public boolean isRecorded() {
        return prelude.isEmpty() && isUnset() && roots.stream().allMatch(root -> root.kind == Recipe.Kind.RECORDED
                && ((Recipe.Recorded) root.value).snapshot == ((Recipe.Recorded) roots.get(0).value).snapshot);
    }

    public boolean holdsRecordedObjects() {
        return recipes().anyMatch(Recipe::holdsRecordedObjects);
    }

    /** Says whether it has no large number and no long string. */
    public boolean isModest() {
        return recipes().allMatch(Recipe::isModest);
    }

    public long size() {
        return recipes().mapToLong(part -> part.size).sum() + (isUnset() ? 0 : 1);
    }

    /** Says whether it leaves the JVM's defaults as they are. */
    public boolean isUnset() {
        return setting == JvmDefault.NONE;
    }

    /** Says whether it holds a made-up object of another class than the usual one for its type. */
    public boolean isUnusual() {
        return recipes().anyMatch(part -> part.isUnusual);
    }

    @Override
    public void settle() {
        setting.apply.run();
    }

    @Override
    public Object[] build(Side side) throws Unrecordable, ReflectiveOperationException {
        Builder builder = new Builder(side, roots.size());
        for (Recipe call : prelude) {
            builder.build(call);
        }
        for (int i = 0; i < roots.size(); i++) {
            builder.roots[i] = builder.build(roots.get(i));
        }
        return builder.checked();
    }

    @Override
    public int hashCode() {
        return Objects.hash(prelude, roots, setting);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Input && prelude.equals(((Input) other).prelude) && roots.equals(((Input) other).roots)
                && setting == ((Input) other).setting;
    }

    /** Writes the input as Java statements, or near to it. */
    public String text(Executable target) {
        StringBuilder text = new StringBuilder(setting.text);
        prelude.forEach(call -> text.append(call).append("; "));
        boolean hasReceiver = target instanceof Method && !Classes.isStatic(target);
        text.append(hasReceiver ? roots.get(0) + "." + target.getName() : new ExecutableRef(target));
        return text.append('(').append(Recipe.list(roots.subList(1, roots.size()))).append(')').toString();
    }

    private Stream<Recipe> recipes() {
        return Stream.concat(prelude.stream(), roots.stream());
    }
}
