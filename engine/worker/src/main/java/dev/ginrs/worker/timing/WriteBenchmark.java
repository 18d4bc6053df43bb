package dev.ginrs.worker.timing;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.MethodRef;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Call;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.calls.Unrecordable;
import dev.ginrs.worker.inputs.Types;
import dev.ginrs.worker.inputs.Visibility;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Writes recorded calls as Java source, from which the engine makes a JMH benchmark. */
public final class WriteBenchmark implements Operation {
    private MethodRef method;
    private String calls;

    @Override
    public Reply run(Channel channel) throws IOException, ClassNotFoundException {
        Reply reply = new Reply();
        try {
            Replays replays = new Replays(Session.current().guardedLoader(Collections.emptyMap()), method);
            Visibility visibility = new Visibility(method.owner);
            if (visibility.home.isEmpty()) {
                throw new Unrecordable("JMH cannot benchmark a class in the default package");
            }
            describe(replays, visibility, reply);
            for (Call call : Call.read(calls)) {
                try {
                    reply.changesInputs |= replays.changesInputs(call);
                    reply.rows.add(row(replays, visibility, call, reply.hasReceiver));
                } catch (Unrecordable e) {
                    reply.refusal = e.getMessage();
                }
                channel.event(null);
            }
        } catch (Unrecordable e) {
            reply.refusal = e.getMessage();
        } catch (RuntimeException | LinkageError e) {
            reply.refusal = "its inputs cannot be read (" + e + ")";
        }
        return reply;
    }

    private void describe(Replays replays, Visibility visibility, Reply reply) throws Unrecordable {
        Executable callee = replays.callee.executable();
        Class<?> owner = callee.getDeclaringClass();
        boolean constructor = method.name.equals("<init>");
        reply.hasReceiver = !constructor && !Classes.isStatic(callee);
        MethodType type = replays.callee.handle().type().dropParameterTypes(0, reply.hasReceiver ? 0 : 1);
        boolean direct = visibility.sees(callee) && !(constructor && Types.isInner(owner));
        for (Class<?> column : type.parameterList()) {
            direct &= visibility.sees(column);
            reply.columns.add(visibility.sees(column) ? visibility.nameOf(column) : "Object");
        }
        reply.owner = direct ? visibility.nameOf(owner) : null;
        reply.result = type.returnType().isPrimitive() ? type.returnType().getName() : "Object";
    }

    private List<String> row(Replays replays, Visibility visibility, Call call, boolean hasReceiver)
            throws Unrecordable {
        if (call.threw) {
            throw new Unrecordable("its recorded calls all throw");
        }
        Object[] inputs = replays.inputsOf(call);
        if (hasReceiver && overrides(inputs[0].getClass(), replays.callee.executable())) {
            throw new Unrecordable("its receiver overrides it");
        }
        Expressions expressions = new Expressions(visibility, replays.snapshotter);
        List<String> row = new ArrayList<>();
        for (int i = hasReceiver ? 0 : 1; i < inputs.length; i++) {
            row.add(expressions.of(inputs[i]));
        }
        return row;
    }

    private static boolean overrides(Class<?> receiver, Executable callee) {
        Class<?> owner = callee.getDeclaringClass();
        for (Class<?> type = receiver; type != owner && owner.isAssignableFrom(type); type = type.getSuperclass()) {
            if (Arrays.stream(type.getDeclaredMethods()).anyMatch(other -> Types.haveSameSignature(other, callee))) {
                return !Modifier.isPrivate(callee.getModifiers());
            }
        }
        return false;
    }

    private static final class Reply {
        /** This is the method's class as source names it; null if the method cannot be called by name. */
        String owner;
        boolean hasReceiver;
        /** Each input has a column, and these are their types. */
        final List<String> columns = new ArrayList<>();
        String result;
        /** Each call has a row, with an expression for each input. */
        final List<List<String>> rows = new ArrayList<>();
        boolean changesInputs;
        String refusal;
    }
}
