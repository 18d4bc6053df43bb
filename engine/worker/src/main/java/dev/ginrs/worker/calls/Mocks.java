package dev.ginrs.worker.calls;

import dev.ginrs.worker.calls.Answers.Answer;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;

/** Reads Mockito's mocks. A replica need not answer quite as its mock did, since any answer is a valid input. */
final class Mocks {
    /** It is null if the tests have no Mockito. */
    private final Class<?> utilities;

    Mocks(ClassLoader project) {
        utilities = Classes.find("org.mockito.internal.util.MockUtil", project);
    }

    /** Mockito's inline mocks are instances of the real class, so only Mockito can tell. */
    boolean isMock(Object value) throws ReflectiveOperationException {
        return Resources.isMock(value.getClass()) || utilities != null && Access.isInitialised(utilities)
                && (Boolean) utilities.getMethod("isMock", Object.class).invoke(Access.allocate(utilities), value);
    }

    /** Returns null for anything but a replica, or a mock of an interface by Mockito 2 or later. */
    Answers answersOf(Object value) {
        if (utilities == null || !Resources.isMock(value.getClass())) {
            return Answers.of(value);
        }
        try {
            Object details = Class.forName("org.mockito.Mockito", true, utilities.getClassLoader())
                    .getMethod("mockingDetails", Object.class).invoke(null, value);
            Class<?> type = (Class<?>) get(get(details, "getMockCreationSettings"), "getTypeToMock");
            List<Answer> all = new ArrayList<>();
            for (Object stubbing : (Collection<?>) get(details, "getStubbings")) {
                // A later stubbing overrides an earlier one.
                all.add(0, answerOf(stubbing));
            }
            return type.isInterface() ? new Answers(type, all.toArray(new Answer[0])) : null;
        } catch (ReflectiveOperationException | RuntimeException otherVersion) {
            return null;
        }
    }

    /** Where code computes the answer, or several come in turn, a fixed one could keep a loop going for ever. */
    private static Answer answerOf(Object stubbing) throws ReflectiveOperationException {
        Queue<?> queue = (Queue<?>) field(stubbing, "answers");
        String kind = queue.size() == 1 ? queue.peek().getClass().getSimpleName() : "";
        Answer answer = new Answer();
        answer.method = Answers.signatureOf((Method) get(stubbing, "getMethod"));
        answer.isThrown = !kind.equals("Returns");
        answer.result = kind.equals("Returns") ? field(queue.peek(), "value")
                : kind.equals("ThrowsException") ? field(queue.peek(), "throwable") : null;
        answer.wanted = ((List<?>) get(stubbing, "getMatchers")).stream()
                .map(matcher -> matcher.getClass().getSimpleName().matches("(Array)?Equals")
                        ? new Object[] {field(matcher, "wanted")} : null)
                .toArray(Object[][]::new);
        return answer;
    }

    private static Object get(Object owner, String getter) throws ReflectiveOperationException {
        return Access.open(owner.getClass().getMethod(getter)).invoke(owner);
    }

    private static Object field(Object owner, String name) {
        return Access.read(Layout.of(owner.getClass()).field(name), owner);
    }
}
